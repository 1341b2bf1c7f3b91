import { header, invalidRequest, type GatewayError, type RequestHeaders } from '@sluice/core';
import { isObject, objectOf, type JsonObject } from '@sluice/dialects';
import { MAX_TAGS, MAX_TAG_LENGTH, MAX_USER_LENGTH, decodeHeader } from '@sluice/inference';
import type { LitellmSection } from '../deployments/section';

const USER_HEADERS = ['x-litellm-customer-id', 'x-litellm-end-user-id'];

/** The overrides in a request's LiteLLM headers and body fields. A header takes precedence over a field. */
export class RequestOverrides {
  constructor(
    readonly fields: JsonObject,
    private readonly headers: RequestHeaders,
    private readonly section: LitellmSection,
  ) {}

  get retries(): number | undefined {
    return this.number('x-litellm-num-retries', 'num_retries') ?? this.number('', 'max_retries');
  }

  get maxFallbacks(): number | undefined {
    return this.number('', 'max_fallbacks');
  }

  get guardrails(): string[] {
    const given = this.valuesOf('guardrails').flatMap((value) => (isObject(value) ? [value] : value));
    return given.flatMap((item): string[] => {
      if (typeof item === 'string') return [item];
      if (!isObject(item)) throw invalidField('guardrails', 'a list of names');
      // LiteLLM's older form maps each name to a boolean. False is ignored, because no client may disable a guardrail.
      return Object.keys(item).filter((name) => item[name] !== false);
    });
  }

  get endUser(): string | undefined {
    for (const names of [USER_HEADERS, this.section.userHeaders]) {
      for (const name of names) {
        const value = header(this.headers, name);
        if (value) return decodeHeader(value).slice(0, MAX_USER_LENGTH);
      }
    }
    return undefined;
  }

  /** Returns the timeout for each attempt, in milliseconds. */
  attemptTimeoutMs(isStream: boolean): number | undefined {
    const seconds =
      (isStream ? this.number('x-litellm-stream-timeout', 'stream_timeout') : undefined) ??
      this.number('x-litellm-timeout', 'timeout') ??
      this.number('', 'request_timeout');
    return seconds ? Math.ceil(seconds * 1000) : undefined;
  }

  flag(name: string): boolean {
    const value = this.fields[name] ?? false;
    if (typeof value !== 'boolean') throw invalidField(name, 'true or false');
    return value;
  }

  tags(others: readonly string[] = []): string[] | undefined {
    const inHeader = decodeHeader(header(this.headers, 'x-litellm-tags') ?? '').split(',');
    const inBody = this.valuesOf('tags').flat();
    if (!inBody.every((tag) => typeof tag === 'string')) throw invalidField('tags', 'a list of strings');
    const tags = [...new Set([...others, ...[...inHeader, ...inBody].map((tag) => tag.trim())])].filter(Boolean);
    if (tags.length > MAX_TAGS || tags.some((tag) => tag.length > MAX_TAG_LENGTH)) {
      const message = `A request can have up to ${MAX_TAGS} tags of up to ${MAX_TAG_LENGTH} characters.`;
      throw invalidRequest('invalid_tags', message, 'tags');
    }
    // The client did not send these headers as tags, so a long value is truncated instead of rejected.
    for (const name of this.section.tagHeaders) {
      const value = header(this.headers, name);
      if (value) tags.push(`${name}: ${decodeHeader(value)}`.slice(0, MAX_USER_LENGTH));
    }
    return tags.length === 0 ? undefined : [...new Set(tags)];
  }

  /** Returns the cache options as `Cache-Control` directives, and the response's maximum TTL in milliseconds. */
  cache(): { directives: string[]; ttl: number | undefined } {
    const { cache = null, caching, ttl } = this.fields;
    if (cache !== null && !isObject(cache)) throw invalidField('cache', 'an object');
    const given = objectOf(cache);
    const maxAge = seconds(given['s-maxage'] ?? given['s-max-age'], 'cache.s-maxage');
    const ttlSeconds = seconds(given.ttl ?? ttl, 'cache.ttl');
    // Sluice's cache has no namespaces, so the only way to keep such responses separate is not to cache them.
    const isOff = Boolean(given['no-store'] || given.namespace) || caching === false || ttlSeconds === 0;
    const directives = [
      ...(isOff ? ['no-store'] : []),
      ...(given['no-cache'] ? ['no-cache'] : []),
      ...(maxAge === undefined ? [] : [`max-age=${Math.floor(maxAge)}`]),
    ];
    return { directives, ttl: ttlSeconds ? Math.ceil(ttlSeconds * 1000) : undefined };
  }

  private valuesOf(name: string): unknown[] {
    const { fields } = this;
    const values = [fields, fields.litellm_metadata, fields.metadata].map((source) => objectOf(source)[name]);
    return values.filter((value) => value !== undefined && value !== null);
  }

  private number(headerName: string, field: string): number | undefined {
    const inHeader = header(this.headers, headerName);
    return inHeader ? seconds(inHeader, headerName) : seconds(this.fields[field], field);
  }
}

function seconds(value: unknown, name: string): number | undefined {
  if (value === undefined || value === null) return undefined;
  const number = typeof value === 'string' || typeof value === 'number' ? Number(value) : NaN;
  if (!(number >= 0 && number <= 1e9)) throw invalidField(name, 'a number from 0 to 1000000000');
  return number;
}

export function invalidField(name: string, expected: string): GatewayError {
  return invalidRequest('invalid_value', `"${name}" must be ${expected}.`, name);
}
