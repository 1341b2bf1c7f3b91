export function usesLitellm(): boolean {
  return process.env.SLUICE_LITELLM === 'true';
}
