import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  KeyEditor,
  AccountStore,
  keySettings,
  type AccountTransaction,
  type IssuedKey,
  type KeyRepository,
  type KeyRow,
} from '@sluice/accounts';
import { MasterKey } from '@sluice/auth';
import { ConfigStore, type Role } from '@sluice/config';
import { DAY_MS, MAX_BUDGET_USD, accountOf, conflict, periodAt, toNanoUsd } from '@sluice/core';
import { carrySpend } from '@sluice/ledger';
import { after, periodOf } from '../accounts/durations';
import type { Fields } from '../accounts/fields';
import { NO_ALIAS } from '../accounts/names';
import { actingAs, refuse, type Actor } from './request-input';
import { KeyFinder, type Key } from './key-finder';
import { KeyInput } from './key-input';
import { settingsAfter } from './policy-input';
import { Transactions, setSpend } from './transactions';
import { Views, type View } from './views';

const MAX_GRACE_MS = 90 * DAY_MS;

/** Changes keys through the key editor, which checks roles and teams and writes the audit entry. */
@Injectable()
export class KeyChanges {
  constructor(
    private readonly editor: KeyEditor,
    private readonly finder: KeyFinder,
    private readonly input: KeyInput,
    private readonly views: Views,
    private readonly transactions: Transactions,
    private readonly store: AccountStore,
    private readonly masterKey: MasterKey,
    private readonly config: ConfigStore,
  ) {}

  /** `first` runs before the key is made, in the same transaction. */
  async generate(
    actor: Actor,
    fields: Fields,
    role?: Role,
    first?: (change: AccountTransaction) => Promise<void>,
  ): Promise<View> {
    const secret = readSecret(fields, 'key');
    const spend = toNanoUsd(Math.min(fields.dollars('spend') ?? 0, MAX_BUDGET_USD));
    const hook = actingAs<KeyRow>(actor, async (change, id) => {
      await first?.(change);
      await this.checkUnused(change.keys, secret);
      const input = await this.input.read(actor.principal, fields, change, undefined);
      const { start } = periodAt(periodOf(settingsAfter({}, input)), change.time);
      await carrySpend(change.session, accountOf('key', id), start, spend);
      return input;
    });
    return this.withSecret(await this.editor.create(actor.principal, { name: NO_ALIAS, role }, { ...hook, secret }));
  }

  async update(actor: Actor, key: Key, fields: Fields): Promise<View> {
    const spend = fields.dollars('spend');
    fields.ignore('token', 'token_id', 'key_name');
    const hook = actingAs<KeyRow>(actor, async (change, id, row) => {
      const input = await this.input.read(actor.principal, fields, change, row);
      const settings = settingsAfter(keySettings(row as KeyRow), input);
      await setSpend(change, actor, { kind: 'key', id, settings, team: row?.team }, spend);
      return input;
    });
    return this.view(
      await this.transactions.settingSpend(spend, () => this.editor.update(actor.principal, key.id, {}, hook)),
    );
  }

  async block(actor: Actor, key: Key, blocked: boolean): Promise<View> {
    return this.view(await this.editor.update(actor.principal, key.id, { blocked }, actingAs(actor)));
  }

  /** Rotates the key after applying the other changes, so that a rejected request leaves the old secret working. */
  async regenerate(actor: Actor, key: Key, fields: Fields): Promise<View> {
    const secret = readSecret(fields, 'new_key');
    const grace = after(0, fields.text('grace_period') ?? '0s') ?? Infinity;
    if (grace > MAX_GRACE_MS) refuse('grace_period', 'must be a duration of up to 90d, such as 24h');
    await this.checkUnused(this.store.keys, secret);
    await this.update(actor, key, fields);
    const hook = actingAs<KeyRow>(actor, ({ keys }) => this.checkUnused(keys, secret).then(() => ({})));
    return this.withSecret(await this.editor.rotate(actor.principal, key.id, grace, { ...hook, secret }));
  }

  /** Revokes the keys. If the principal may not change one of them, none is revoked. */
  async revoke(actor: Actor, ids: readonly string[]): Promise<void> {
    if (ids.length > 1) for (const id of ids) await this.editor.update(actor.principal, id, {});
    for (const id of ids) await this.editor.revoke(actor.principal, id, actingAs(actor));
  }

  private async checkUnused(keys: KeyRepository, secret: string | undefined): Promise<void> {
    if (secret === undefined) return;
    const digest = hash('sha256', secret);
    const rows = await keys.findByAnyHash([digest]);
    const others = [
      hash('sha256', this.masterKey.current.reveal()),
      ...this.config.current.access.keys.map((key) => key.hash),
    ];
    if (rows.length > 0 || others.includes(digest))
      throw conflict('key_exists', 'This key exists already, or did. One that was deleted cannot be used again.');
  }

  private async view({ id }: { id: string }): Promise<View> {
    return this.views.key((await this.finder.byIds([id]))[0] as Key);
  }

  private async withSecret({ row, secret }: IssuedKey): Promise<View> {
    const view = await this.view(row);
    const { tags = null } = view.metadata as { tags?: unknown };
    return { key: secret, token_id: view.token, ...view, tags, guardrails: keySettings(row).guardrails ?? [] };
  }
}

/** Reads a secret that the client chose. Its last four characters are shown, so it must be much longer than that. */
function readSecret(fields: Fields, name: string): string | undefined {
  const secret = fields.text(name) ?? undefined;
  if (secret !== undefined && !/^sk-[!-~]{13,}$/.test(secret))
    refuse(name, 'must start with "sk-" and have 16 to 256 ASCII characters, with no spaces');
  return secret;
}
