import { createHash, createHmac } from 'node:crypto';
import type { AwsCredentials } from '../dialect';
import type { IncomingRequest } from '../incoming-request';
import { MemoCache } from '../memo-cache';
import { ApiError } from '../api-error';

const AUTHORIZATION =
  /^AWS4-HMAC-SHA256 Credential=([^/]+)\/((\d{8})\/[^/]+\/([^/]+)\/aws4_request), ?SignedHeaders=([^,]+), ?Signature=(\w+)$/;

const signingKeys = new MemoCache<Buffer>(64);

/** Throws unless the request is signed with one of the `known` credentials. The signature's age is not checked. */
export function checkSigV4(incoming: IncomingRequest, known: readonly AwsCredentials[]): void {
  const { headers } = incoming;
  const match = AUTHORIZATION.exec(headers.authorization ?? '');
  const [, keyId, scope = '', day = '', service, signedHeaders = '', signature] = match ?? [];
  const time = headers['x-amz-date'];
  const names = signedHeaders.split(';');
  if (typeof time !== 'string' || !names.includes('host')) {
    const message = "Authorization header requires 'Credential', 'Signature', a signed 'Host' and an 'X-Amz-Date'.";
    throw new ApiError(403, message, 'IncompleteSignatureException');
  }
  const credentials = known.find(
    ({ accessKeyId, sessionToken }) => accessKeyId === keyId && sessionToken === headers['x-amz-security-token'],
  );
  if (credentials === undefined) {
    throw new ApiError(403, 'The security token included in the request is invalid.', 'UnrecognizedClientException');
  }
  if (service !== 'bedrock') throw badSignature("Credential should be scoped to correct service: 'bedrock'.");
  if (!time.startsWith(day)) throw badSignature('Date in Credential scope does not match the date of the request.');

  const secret = `AWS4${credentials.secretAccessKey}`;
  const key = signingKeys.getOrCompute(`${scope} ${secret}`, () =>
    scope.split('/').reduce<Buffer>(hmac, Buffer.from(secret)),
  );
  const text = ['AWS4-HMAC-SHA256', time, scope, sha256(canonicalRequest(incoming, names))].join('\n');
  if (hmac(key, text).toString('hex') !== signature) {
    throw badSignature(
      'The request signature we calculated does not match the signature you provided. Check your AWS Secret Access Key and signing method.',
    );
  }
}

/** Builds SigV4's canonical request. The path arrives URL-encoded, and SigV4 encodes it a second time. */
function canonicalRequest({ path, query, headers, bytes }: IncomingRequest, names: readonly string[]): string {
  const pairs = [...query].map(([name, value]) => [encode(name), encode(value)].join('\0'));
  return [
    'POST',
    path.split('/').map(encode).join('/'),
    pairs.sort().join('&').replaceAll('\0', '='),
    ...names.map((name) => `${name}:${String(headers[name] ?? '').replace(/\s+/g, ' ')}`),
    '',
    names.join(';'),
    sha256(bytes),
  ].join('\n');
}

function encode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

function sha256(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex');
}

function hmac(key: Buffer, text: string): Buffer {
  return createHmac('sha256', key).update(text).digest();
}

function badSignature(message: string): ApiError {
  return new ApiError(403, message, 'InvalidSignatureException');
}
