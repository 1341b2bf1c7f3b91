/** Matches a generated secret or the start of one, any other `sk-` key, and a long run of hex digits. */
const SECRET = /\bsk-(?:sluice-[0-9a-f]{5,}|[\w-]{13,})|\b[0-9a-f]{32,}\b/;

/** Replaces a search that has a pasted secret with the secret's hint, so that the secret reaches no URL and no log. */
export function hideSecret(text: string): string {
  const secret = SECRET.exec(text)?.[0];
  return secret === undefined ? text : `…${secret.slice(-4)}`;
}
