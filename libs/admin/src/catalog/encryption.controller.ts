import { Controller, Get, HttpCode, Post } from '@nestjs/common';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { Encryption } from '@sluice/encryption';
import { CatalogHistory } from '@sluice/stored-catalog';
import type { EncryptionView } from './encryption.dto';

@Controller('admin/v1/encryption')
export class EncryptionController {
  constructor(
    private readonly encryption: Encryption,
    private readonly history: CatalogHistory,
  ) {}

  /** Show which keys the stored credentials are encrypted with */
  @Get()
  @Access('admin')
  async show(): Promise<EncryptionView> {
    const { keyId = null } = this.encryption;
    const values: Record<string, number> = {};
    for (const id of await this.history.keyIds()) values[id] = (values[id] ?? 0) + 1;
    return { key_id: keyId, values, is_rotated: Object.keys(values).every((id) => id === keyId) };
  }

  /** Encrypt every stored credential again, with the current key */
  @Post('rotate')
  @HttpCode(200)
  @Access('admin')
  async rotate(@CurrentPrincipal() { keyId }: Principal): Promise<EncryptionView> {
    await this.history.reencrypt(keyId);
    return this.show();
  }
}
