/** Only its code is ever shown. */
export function coded(code: string): Error {
  return Object.assign(new Error(code), { code });
}
