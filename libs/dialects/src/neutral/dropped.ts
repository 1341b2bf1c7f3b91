const MAX_NAMES = 32;
const MAX_NAME_LENGTH = 64;

/** Anthropic's data residency and Mistral's safety prompt. Translation would lose these fields, so it rejects them. */
export const RESTRICTIONS = ['inference_geo', 'safe_prompt'];

/**
 * The names of what a translation omitted or changed, for a response header. Some names come from the client, so all
 * are sanitized.
 */
export class Dropped {
  private names: string[] | undefined = undefined;

  add(name: string): void {
    const names = (this.names ??= []);
    if (names.length === MAX_NAMES) return;
    const safe = name.slice(0, MAX_NAME_LENGTH).replace(/[^\w.:-]/g, '_');
    if (!names.includes(safe)) names.push(safe);
  }

  addAll(names: Iterable<string>): void {
    for (const name of names) this.add(name);
  }

  get header(): string | undefined {
    return this.names?.join(', ');
  }
}
