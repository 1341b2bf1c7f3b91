import { REASONING_PREFIX, decodeReasoning, encodeReasoning, issuerOf, type SignedReasoning } from './signed-reasoning';

/** The prefix is nine bytes long, so its base64 does not depend on what follows. */
const BUNDLE_PREFIX = Buffer.from(REASONING_PREFIX).toString('base64');

/** Encodes signed reasoning as base64, for a dialect whose SDKs decode a signature into bytes. */
export function encodeBundle(parts: readonly SignedReasoning[]): string | undefined {
  return parts.length === 0 ? undefined : Buffer.from(parts.map(encodeReasoning).join('\n')).toString('base64');
}

export function isBundle(signature: string | undefined): signature is string {
  return signature?.startsWith(BUNDLE_PREFIX) ?? false;
}

/** Returns nothing for a provider's own signature. */
export function decodeBundle(signature: string | undefined): SignedReasoning[] {
  if (!isBundle(signature)) return [];
  const tokens = Buffer.from(signature, 'base64').toString().split('\n');
  return tokens.flatMap((token) => decodeReasoning(token) ?? []);
}

/** Returns the issuer of the last bundle in a JSON body. */
export function lastBundleIssuer(bytes: Buffer): string | undefined {
  const at = bytes.lastIndexOf(`"${BUNDLE_PREFIX}`);
  return at === -1 ? undefined : issuerOf(Buffer.from(bytes.toString('latin1', at + 1, at + 89), 'base64').toString());
}
