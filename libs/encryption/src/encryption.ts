import { hash, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { ConfigStore, loadOrCreateKey } from '@sluice/config';
import { conflict } from '@sluice/core';
import { openBox, sealBox } from './box';

/** A value cannot be decrypted. The message completes "The value ...". */
export class UnreadableError extends Error {}

/**
 * Encrypts the credentials that the database holds, as `KEY_ID.BASE64`. Each value is bound to a context, so that it
 * cannot be decrypted after it has been copied to another row.
 */
@Injectable()
export class Encryption {
  constructor(private readonly config: ConfigStore) {}

  /** The id of the key that encrypts, if there is one yet. */
  get keyId(): string | undefined {
    const key = this.config.current.settings.encryptionKey?.reveal() ?? this.generatedKey();
    return key && idOf(key);
  }

  static keyIdOf(encrypted: string): string {
    return encrypted.slice(0, encrypted.indexOf('.'));
  }

  /** Throws a 409 in production if no key is configured. */
  encrypt(text: string, context: string): string {
    const key = this.config.current.settings.encryptionKey?.reveal() ?? this.generateKey();
    return `${idOf(key)}.${sealBox(Buffer.from(key, 'hex'), text, context).toString('base64')}`;
  }

  /** Throws an `UnreadableError` if this replica lacks the key, or the value or its context has been altered. */
  decrypt(encrypted: string, context: string): string {
    const { encryptionKey = [], otherEncryptionKeys } = this.config.current.settings;
    const id = Encryption.keyIdOf(encrypted);
    const configured = [encryptionKey, otherEncryptionKeys].flat().map((secret) => secret.reveal());
    const key = configured.find((candidate) => idOf(candidate) === id) ?? this.generatedKey();
    if (key === undefined || idOf(key) !== id)
      throw new UnreadableError(
        `was encrypted with the key ${id}, which is in neither SLUICE_ENCRYPTION_KEY nor SLUICE_OTHER_ENCRYPTION_KEYS`,
      );
    const text = openBox(Buffer.from(key, 'hex'), Buffer.from(encrypted.slice(id.length + 1), 'base64'), context);
    if (text === undefined) throw new UnreadableError('has been altered in the database');
    return text;
  }

  private get keyFile(): string {
    return join(this.config.current.settings.dataDir, 'encryption.key');
  }

  /** A key that was generated earlier still decrypts after one has been configured. */
  private generatedKey(): string | undefined {
    return existsSync(this.keyFile) ? this.readKeyFile() : undefined;
  }

  private generateKey(): string {
    const key = this.config.current.production ? undefined : this.readKeyFile();
    if (key !== undefined) return key;
    throw conflict(
      'encryption_key_required',
      'Storing a credential needs SLUICE_ENCRYPTION_KEY. Give every replica the same 64 hexadecimal digits, such as "openssl rand -hex 32" prints.',
    );
  }

  private readKeyFile(): string | undefined {
    const key = loadOrCreateKey(this.keyFile, randomBytes(32).toString('hex'));
    return /^[\da-f]{64}$/.test(key) ? key : undefined;
  }
}

function idOf(key: string): string {
  return hash('sha256', `sluice encryption key ${key}`).slice(0, 8);
}
