import type { ProviderConfig } from '@sluice/config';
import { Secret } from '@sluice/core';
import type { Preset } from './presets';

/** The headers of every request to one provider. */
export class ProviderHeaders {
  readonly #own: ReadonlyMap<string, string>;
  readonly #flat: string[];
  /** The operator's word is final on these. */
  private readonly configured: ReadonlySet<string>;

  constructor(config: ProviderConfig, preset: Preset) {
    const usual = { 'content-type': 'application/json', 'accept-encoding': 'identity', 'user-agent': 'sluice' };
    const headers = new Map(Object.entries({ ...usual, ...preset.headers }));
    const key = config.apiKey?.reveal();
    if (key !== undefined) headers.set(preset.keyHeader ?? 'authorization', preset.keyHeader ? key : `Bearer ${key}`);
    for (const [name, value] of config.headers) headers.set(name, value.reveal());
    this.#own = headers;
    this.#flat = [...headers].flat();
    this.configured = new Set(config.headers.keys());
  }

  /** Names and values in turn, with those that a client's request passes on. */
  with(passed: ReadonlyMap<string, string> | undefined): string[] {
    if (passed === undefined || passed.size === 0) return this.#flat;
    const headers = new Map(this.#own);
    for (const [name, value] of passed) {
      if (!this.configured.has(name)) headers.set(name, value);
      else if (name === 'anthropic-beta') headers.set(name, `${headers.get(name)},${value}`);
    }
    return [...headers].flat();
  }
}

/** The keys, and each header or query value that its name or length suggests is one too. */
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
