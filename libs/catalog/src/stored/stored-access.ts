import { resolve, sep } from 'node:path';
import {
  isRecord,
  resolveReferences,
  type Environment,
  type Path,
  type Report,
  type SecretFiles,
  type Settings,
} from '@sluice/config';
import { ModelPattern } from '@sluice/core';
import type { Reach } from '@sluice/http-client';
import type { Fields, StoredEntry } from './stored-entry';

/** The gateway's own variables, which a pattern never allows. */
const OWN_VARIABLE = /^(?:SLUICE_|LITELLM_|OTEL_|PG|DATABASE_|REDIS_)/i;

/** Keeps stored entries from the gateway's variables, files and cloud identity, except as the operator allows. */
export class StoredAccess {
  constructor(
    private readonly settings: Readonly<Settings>,
    private readonly environment: Environment,
    private readonly files: SecretFiles,
  ) {}

  /** A URL that led to a cloud's metadata service would give away the gateway's identity there. */
  get reach(): Reach | undefined {
    return this.settings.storedCloudIdentity ? undefined : 'no-metadata';
  }

  /** Returns the fields with their references filled in, unless there is a problem. `fileFields` hold paths. */
  resolve(entry: StoredEntry, fileFields: readonly string[], path: Path, report: Report): Fields | undefined {
    if (entry.unreadable !== undefined) return void report(path, entry.unreadable);
    let isValid = true;
    const refuse: Report = (at, problem) => {
      isValid = false;
      report(at, problem);
    };
    const fill = (value: unknown, at: Path): unknown => {
      if (typeof value === 'string') return this.fillText(value, at, refuse);
      if (!isRecord(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, [...at, key])]));
    };
    const fields = fill(entry.fields, path) as Fields;
    for (const name of fileFields) {
      const file = fields[name] ?? '';
      // A number or a boolean would be read as a file's name too.
      const problem =
        file === '' ? undefined : this.fileProblem(typeof file === 'string' ? file : JSON.stringify(file));
      if (problem !== undefined) refuse([...path, name], problem);
    }
    return isValid ? fields : undefined;
  }

  private fillText(text: string, at: Path, refuse: Report): string {
    // The first pass reads nothing, so that an error cannot tell whether a forbidden variable or file exists.
    const { variables, files } = resolveReferences(text, {});
    const forbidden = [
      ...variables.map((name) => this.variableProblem(name)),
      ...files.map((file) => this.fileProblem(file)),
    ].filter((problem) => problem !== undefined);
    const { value, problems } =
      forbidden.length > 0 ? { value: '', problems: forbidden } : resolveReferences(text, this.environment, this.files);
    for (const problem of problems) refuse(at, problem);
    return value;
  }

  private variableProblem(name: string): string | undefined {
    const allows = (pattern: string): boolean =>
      pattern === name || (!OWN_VARIABLE.test(name) && new ModelPattern(pattern).match(name) !== undefined);
    return this.settings.storedVariables.some(allows)
      ? undefined
      : `a stored entry may read the variable ${name} only if SLUICE_STORED_VARIABLES lists it`;
  }

  private fileProblem(file: string): string | undefined {
    const isInside = (folder: string): boolean => (resolve(file.trim()) + sep).startsWith(resolve(folder) + sep);
    return this.settings.storedFiles.some(isInside)
      ? undefined
      : 'a stored entry may read a file only in a folder that SLUICE_STORED_FILES lists';
  }
}
