import { Controller, Get, HttpCode, Post } from '@nestjs/common';
import { AccountStore } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { Encryption, UnreadableError } from '@sluice/encryption';
import { Database } from '@sluice/storage';
import { CatalogHistory } from '@sluice/stored-catalog';
import type { EncryptionView } from './encryption.dto';
import { EncryptionRepository } from './encryption.repository';

@Controller('admin/v1/encryption')
export class EncryptionController {
  constructor(
    private readonly encryption: Encryption,
    private readonly history: CatalogHistory,
    private readonly database: Database,
    private readonly store: AccountStore,
  ) {}

  /** Show which keys the stored credentials are encrypted with */
  @Get()
  @Access('admin')
  async show(): Promise<EncryptionView> {
    const { keyId = null } = this.encryption;
    const values: Record<string, number> = {};
    for (const id of await this.history.keyIds()) values[id] = (values[id] ?? 0) + 1;
    const counts = await this.database.report((session) => new EncryptionRepository(session).countByKey());
    for (const { key_id, count } of counts) values[key_id] = (values[key_id] ?? 0) + count;
    return { key_id: keyId, values, is_rotated: Object.keys(values).every((id) => id === keyId) };
  }

  /** Encrypt every stored credential again, with the current key */
  @Post('rotate')
  @HttpCode(200)
  @Access('admin')
  async rotate(@CurrentPrincipal() { keyId }: Principal): Promise<EncryptionView> {
    await this.history.reencrypt(keyId);
    await this.reencryptConnections(keyId);
    return this.show();
  }

  /** Leaves a value that cannot be decrypted as it is, so that `show` still counts it under its key. */
  private async reencryptConnections(actor: string): Promise<void> {
    const { encryption, database } = this;
    const { keyId } = encryption;
    if (keyId === undefined) return;
    let count = 0;
    for (const row of await database.report((session) => new EncryptionRepository(session).notEncryptedWith(keyId))) {
      try {
        const secret = encryption.encrypt(encryption.decrypt(row.secret, row.context), row.context);
        count += await database.use((session) => new EncryptionRepository(session).replace(row, secret));
      } catch (error) {
        if (!(error instanceof UnreadableError)) throw error;
      }
    }
    if (count === 0) return;
    const changes = { key: { from: null, to: keyId }, mcp_credentials: { from: null, to: count } };
    await this.store.transaction(actor, (change) =>
      change.audit('encryption', null, { action: 'encryption.rotate', changes }),
    );
  }
}
