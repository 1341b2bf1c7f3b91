import type { ProviderConfig } from '@sluice/catalog';
import { Secret, unsupportedByTarget } from '@sluice/core';
import type { Preset } from './presets';

/** The headers of every request to one provider. */
export class ProviderHeaders {
  readonly #base: ReadonlyMap<string, string>;
  readonly #flat: string[];
  /** The names of the headers that the operator configured. A client cannot override them. */
  private readonly configured: ReadonlySet<string>;

  constructor(config: ProviderConfig, preset: Preset) {
    const defaults = { 'content-type': 'application/json', 'accept-encoding': 'identity', 'user-agent': 'sluice' };
    const headers = new Map(Object.entries({ ...defaults, ...preset.headers }));
    const key = config.apiKey?.reveal();
    if (key !== undefined) headers.set(preset.keyHeader ?? 'authorization', preset.keyHeader ? key : `Bearer ${key}`);
    for (const [name, value] of config.headers) headers.set(name, value.reveal());
    this.#base = headers;
    this.#flat = [...headers].flat();
    this.configured = new Set(config.headers.keys());
  }

  /**
   * Returns header names and values, alternating, including those forwarded from the client's request. Throws if a
   * configured header would replace the request's guardrail.
   */
  with(forwarded: ReadonlyMap<string, string> | undefined): string[] {
    if (forwarded === undefined || forwarded.size === 0) return this.#flat;
    const headers = new Map(this.#base);
    for (const [name, value] of forwarded) {
      if (!this.configured.has(name)) headers.set(name, value);
      else if (name === 'anthropic-beta') headers.set(name, `${headers.get(name)},${value}`);
      else if (name.startsWith('x-amzn-bedrock-guardrail') && headers.get(name) !== value)
        throw unsupportedByTarget('a "guardrailConfig" other than the one in its headers', 'guardrailConfig');
    }
    return [...headers].flat();
  }
}

/** Returns a provider's keys, and each header or query value whose name or length suggests that it is a secret. */
export function secretsOf({ apiKey, aws, headers, baseUrl }: ProviderConfig): Secret[] {
  const query = [...new URL(baseUrl).searchParams].map(([name, value]) => [name, new Secret(value)] as const);
  const others = [...headers, ...query].filter(
    ([name, value]) =>
      name !== 'anthropic-beta' &&
      (/auth|key|token|secret|cookie|pass|sig|code/i.test(name) || /^\S{20,}$/.test(value.reveal())),
  );
  const keys = [apiKey, aws.accessKeyId, aws.secretAccessKey, aws.sessionToken];
  return [...keys.filter((key) => key !== undefined), ...others.map(([, value]) => value)];
}
