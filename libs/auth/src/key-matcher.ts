import type { IncomingHttpHeaders } from 'node:http';
import { header, GatewayError, type Secret } from '@sluice/core';

/** Checks a request's headers for one key. */
export class KeyMatcher {
  readonly #key: Buffer;

  constructor(
    key: Secret,
    private readonly noun = 'API key',
  ) {
    this.#key = Buffer.from(key.reveal(), 'latin1');
  }

  /** Throws a 401 unless a header holds the key. */
  check(headers: IncomingHttpHeaders): void {
    if (!this.accepts(headers)) throw this.refusal(headers);
  }

  /** True if any of the headers holds the key. Some clients fill one of them with a placeholder. */
  accepts(headers: IncomingHttpHeaders): boolean {
    return (
      this.matches(bearerToken(header(headers, 'authorization'))) ||
      this.matches(header(headers, 'x-api-key')) ||
      this.matches(header(headers, 'api-key'))
    );
  }

  refusal(headers: IncomingHttpHeaders): GatewayError {
    if (presentedKeys(headers).length > 0) return unauthorised('invalid_api_key', `The ${this.noun} is not valid.`);
    return unauthorised(
      'missing_api_key',
      `No ${this.noun} was found. Send it as "Authorization: Bearer KEY", "x-api-key" or "api-key".`,
    );
  }

  /**
   * Compares in constant time: the work depends only on the length of the presented value, and not on the key.
   * `timingSafeEqual` needs equal lengths, and hashing to get them costs 3% of a small request.
   */
  private matches(presented: string | undefined): boolean {
    if (presented === undefined) return false;
    const key = this.#key;
    let difference = presented.length ^ key.length;
    for (let i = 0; i < presented.length; i++) difference |= presented.charCodeAt(i) ^ (key[i % key.length] as number);
    return difference === 0;
  }
}

export function presentedKeys(headers: IncomingHttpHeaders): string[] {
  const all = [bearerToken(header(headers, 'authorization')), header(headers, 'x-api-key'), header(headers, 'api-key')];
  return all.filter((key): key is string => typeof key === 'string' && key !== '');
}

function bearerToken(authorization: string | undefined): string | undefined {
  if (authorization === undefined) return undefined;
  return /^bearer\s/i.test(authorization) ? authorization.slice('bearer '.length).trimStart() : undefined;
}

export function unauthorised(code: string, message: string): GatewayError {
  return new GatewayError({ kind: 'request', status: 401, code, message });
}
