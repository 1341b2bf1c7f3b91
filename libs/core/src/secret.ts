import { inspect } from 'node:util';

const REDACTED = '[redacted]';

/** Replacing anything shorter, such as the key "none", would mangle ordinary words. */
const MIN_SCRUBBED_LENGTH = 8;

/** A value that no serialiser, template or inspector can print. */
export class Secret {
  readonly #value: string;

  constructor(value: string) {
    this.#value = value;
  }

  reveal(): string {
    return this.#value;
  }

  /** Removes this secret from `text`, whether it appears plainly or escaped inside a JSON string. */
  scrub(text: string): string {
    // Strip a scheme such as `Bearer`, since a provider may echo the token without it.
    const token = this.#value.replace(/^[a-z-]+ +(?=\S+$)/i, '');
    if (token.length < MIN_SCRUBBED_LENGTH) return text;
    return text.replaceAll(token, REDACTED).replaceAll(JSON.stringify(token).slice(1, -1), REDACTED);
  }

  toString(): string {
    return REDACTED;
  }

  toJSON(): string {
    return REDACTED;
  }

  [inspect.custom](): string {
    return REDACTED;
  }
}
