import type { Report } from '@sluice/config';

/**
 * Remembers what the last merge made of each valid entry, so that a change validates only the entries that it affects.
 * Validating 5,000 entries would hold the event loop for half a second.
 */
export class ValidEntries<T> {
  private previous = new Map<string, T>();
  private current = new Map<string, T>();

  /** Starts a merge, and forgets the entries that the last one did not have. */
  begin(): void {
    [this.previous, this.current] = [this.current, new Map<string, T>()];
  }

  /** Returns what `read` gave for the same `input` last time, if `isCurrent` accepts it, and otherwise calls `read`. */
  get(
    input: unknown,
    report: Report,
    read: (report: Report) => T | undefined,
    isCurrent?: (known: T) => boolean,
  ): T | undefined {
    const key = JSON.stringify(input);
    const known = this.previous.get(key);
    let isValid = true;
    const noting: Report = (path, problem) => {
      isValid = false;
      report(path, problem);
    };
    const value = known !== undefined && (isCurrent?.(known) ?? true) ? known : read(noting);
    if (isValid && value !== undefined) this.current.set(key, value);
    return value;
  }
}
