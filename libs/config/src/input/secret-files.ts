import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { filter, type Observable } from 'rxjs';
import { ConfigError } from '../validation/problems';
import { settledReadings } from './file-changes';
import { redact } from './redact';
import { pollSecretFile, readSecretFile, type Reading } from './secret-file';

const MAX_FILES = 256;
const MAX_ATTEMPTS = 5;

/** Reads the files that `${file:...}` references name, and notices when they change. */
export class SecretFiles {
  /** What the latest load read, whether or not that load succeeded, by absolute path. */
  private readings = new Map<string, Reading>();
  /** The files that existed at the latest successful load. */
  private inUse = new Set<string>();

  /** Reads a file once for each load, so that all references to it agree. */
  read(given: string): Reading {
    const path = resolve(given);
    if (!this.readings.has(path) && this.readings.size >= MAX_FILES)
      return { fault: `is one more than the limit of ${MAX_FILES} files` };
    const reading = this.readings.get(path) ?? readSecretFile(path);
    this.readings.set(path, reading);
    // A file that has vanished does not count as missing, or else its default would replace a working secret.
    return 'fault' in reading && this.inUse.has(path) ? { fault: reading.fault } : reading;
  }

  /**
   * Runs a load, and repeats it if a file changed meanwhile, so that it never mixes two versions of a mounted Secret.
   * The files' contents are removed from its problems and warnings.
   */
  during<T extends { readonly warnings: readonly string[] }>(load: () => T): T {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      this.readings = new Map();
      try {
        const loaded = load();
        if (!this.isCurrent()) continue;
        this.inUse = new Set(this.texts().keys());
        return { ...loaded, warnings: this.redact(loaded.warnings) };
      } catch (error) {
        if (!this.isCurrent()) continue;
        if (!(error instanceof ConfigError)) throw error;
        // A subclass tells the caller what kind of problem it is.
        const SameClass = error.constructor as typeof ConfigError;
        throw new SameClass(this.redact(error.problems), this.redact(error.warnings));
      }
    }
    throw new ConfigError(['The files that ${file:...} names kept changing while they were read.']);
  }

  /** Emits when the files have settled on contents other than those that the latest load read. */
  changes(): Observable<unknown> {
    return settledReadings(() => this.poll()).pipe(filter((now) => !isDeepStrictEqual(now, this.readings)));
  }

  /** The files are read one at a time, because name lookups wait for the same few threads. */
  private async poll(): Promise<Map<string, Reading>> {
    const now = new Map<string, Reading>();
    for (const path of [...this.readings.keys()]) now.set(path, await pollSecretFile(path));
    return now;
  }

  private isCurrent(): boolean {
    return [...this.readings].every(([path, reading]) => isDeepStrictEqual(reading, readSecretFile(path)));
  }

  private texts(): Map<string, string> {
    return new Map([...this.readings].flatMap(([path, reading]) => ('text' in reading ? [[path, reading.text]] : [])));
  }

  private redact(messages: readonly string[]): string[] {
    const texts = [...this.texts().values()];
    return messages.map((message) => redact(message, texts));
  }
}
