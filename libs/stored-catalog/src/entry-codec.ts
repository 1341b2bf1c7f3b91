import { Injectable } from '@nestjs/common';
import type { Fields } from '@sluice/catalog';
import { Encryption, UnreadableError } from '@sluice/encryption';
import { credentialsOf, mapCredentials, masked } from './credentials';
import type { EntryRow } from './entries.repository';
import type { Entry } from './entry';

/** Converts between entries and their rows, in which credentials are encrypted. */
@Injectable()
export class EntryCodec {
  constructor(private readonly encryption: Encryption) {}

  toRow({ kind, name, fields, annotations }: Entry, version: number): EntryRow {
    const row = { kind, name, version, fields: JSON.stringify(masked(kind, fields)) };
    const credentials = [...credentialsOf(kind, fields)];
    return {
      ...row,
      credentials:
        credentials.length === 0 ? null : this.encryption.encrypt(JSON.stringify(credentials), contextOf(row)),
      annotations: annotations === undefined ? null : JSON.stringify(annotations),
    };
  }

  /** If the credentials cannot be decrypted, the entry is `unreadable` and has `[redacted]` in their place. */
  toEntry(row: EntryRow): Entry {
    const { kind, name, version } = row;
    const annotations = row.annotations === null ? undefined : (JSON.parse(row.annotations) as Fields);
    const entry = { kind, name, version, annotations, fields: JSON.parse(row.fields) as Fields };
    if (row.credentials === null) return entry;
    try {
      const text = this.encryption.decrypt(row.credentials, contextOf(row));
      const credentials = new Map(JSON.parse(text) as [string, unknown][]);
      return { ...entry, fields: mapCredentials(kind, entry.fields, (path) => credentials.get(path)) };
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      return { ...entry, unreadable: `its credential ${error.message}` };
    }
  }
}

/** The fields are part of the context, so that a URL that is changed in the database is sent no credential. */
function contextOf({ kind, name, fields }: Pick<EntryRow, 'kind' | 'name' | 'fields'>): string {
  return JSON.stringify([kind, name, fields]);
}
