import { scryptSync } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { MasterKey } from '@sluice/auth';
import { openBox, sealBox } from '@sluice/encryption';

/** Encrypts the state that clients carry and that replicas share, with a key that every replica derives alike. */
@Injectable()
export class Seal {
  private derived: { readonly from: string; readonly key: Buffer } | undefined = undefined;

  constructor(private readonly masterKey: MasterKey) {}

  /** `context` says what the value is for, and must be the same to open it. */
  close(value: unknown, context: string): string {
    return sealBox(this.key, JSON.stringify(value), context).toString('base64url');
  }

  open<T>(sealed: string, context: string): T | undefined {
    const text = openBox(this.key, Buffer.from(sealed, 'base64url'), context);
    return text === undefined ? undefined : (JSON.parse(text) as T);
  }

  /** A client can test guesses of the master key against its session's id, so the derivation is a slow one. */
  get key(): Buffer {
    const from = this.masterKey.current.reveal();
    if (this.derived?.from !== from) this.derived = { from, key: scryptSync(from, 'sluice mcp', 32) };
    return this.derived.key;
  }
}
