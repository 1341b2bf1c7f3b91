import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { KeyEditor, conflict } from '@sluice/admin';
import { MasterKey, type KeyRow } from '@sluice/auth';
import { ConfigStore, type Role } from '@sluice/config';
import { DAY_MS, MAX_BUDGET_USD, accountOf, periodAt, toNanoUsd } from '@sluice/core';
import { carrySpend } from '@sluice/ledger';
import { Database, sql, type Session } from '@sluice/storage';
import { after, toPeriod } from '../accounts/durations';
import type { Fields } from '../accounts/fields';
import { NO_ALIAS } from '../accounts/names';
import { actingAs, refuse, type Actor } from './given';
import { checkSpendStays } from './grant-input';
import { KeyFinder, type Key } from './key-finder';
import { KeyInput } from './key-input';
import { Views, type View } from './views';

const MAX_GRACE_MS = 90 * DAY_MS;

/** Every change goes through the admin API's editor, which checks roles and teams and writes the audit entry. */
@Injectable()
export class KeyChanges {
  constructor(
    private readonly editor: KeyEditor,
    private readonly finder: KeyFinder,
    private readonly input: KeyInput,
    private readonly views: Views,
    private readonly database: Database,
    private readonly masterKey: MasterKey,
    private readonly config: ConfigStore,
  ) {}

  async generate(actor: Actor, fields: Fields, role?: Role): Promise<View> {
    const secret = readSecret(fields, 'key');
    const spend = toNanoUsd(Math.min(fields.dollars('spend') ?? 0, MAX_BUDGET_USD));
    const extension = actingAs<KeyRow>(actor, async (change, id) => {
      await this.checkUnused(change.session, secret);
      const input = await this.input.read(actor.caller, fields, change, undefined);
      const { start } = periodAt(toPeriod(fields.text('budget_duration')) ?? 'total', change.time);
      await carrySpend(change.session, accountOf('key', id), start, spend);
      return input;
    });
    return this.withSecret(await this.editor.create(actor.caller, { name: NO_ALIAS, role }, { ...extension, secret }));
  }

  async update(actor: Actor, key: Key, fields: Fields): Promise<View> {
    if (fields.raw('spend') != null) checkSpendStays(fields, (await this.views.key(key)).spend);
    fields.ignore('token', 'token_id', 'key_name');
    const extension = actingAs<KeyRow>(actor, (change, _id, row) => this.input.read(actor.caller, fields, change, row));
    return this.view(await this.editor.update(actor.caller, key.id, {}, extension));
  }

  async block(actor: Actor, key: Key, blocked: boolean): Promise<View> {
    return this.view(await this.editor.update(actor.caller, key.id, { blocked }, actingAs(actor)));
  }

  /** The other changes come first, so that a refusal never costs the caller a secret. */
  async regenerate(actor: Actor, key: Key, fields: Fields): Promise<View> {
    const secret = readSecret(fields, 'new_key');
    const grace = after(0, fields.text('grace_period') ?? '0s') ?? Infinity;
    if (grace > MAX_GRACE_MS) refuse('grace_period', 'must be a duration of up to 90d, such as 24h');
    await this.checkUnused(this.database, secret);
    await this.update(actor, key, fields);
    const extension = actingAs<KeyRow>(actor, ({ session }) => this.checkUnused(session, secret).then(() => ({})));
    return this.withSecret(
      await this.editor.rotate(actor.caller, key.id, { grace: `${grace}ms` }, { ...extension, secret }),
    );
  }

  /** If the caller may not change one of them, none is revoked. */
  async revoke(actor: Actor, ids: readonly string[]): Promise<void> {
    if (ids.length > 1) for (const id of ids) await this.editor.update(actor.caller, id, {});
    for (const id of ids) await this.editor.revoke(actor.caller, id, actingAs(actor));
  }

  private async checkUnused(session: Pick<Session, 'rows'>, secret: string | undefined): Promise<void> {
    if (secret === undefined) return;
    const digest = hash('sha256', secret);
    const rows = await session.rows(
      sql`select id from sluice.keys where hash = ${digest} or previous_hash = ${digest}
        union select key_id from sluice.key_secrets where hash = ${digest}`,
    );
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

  private async withSecret(made: { id: string; key: string; guardrails: string[] }): Promise<View> {
    const view = await this.view(made);
    const { tags = null } = view.metadata as { tags?: unknown };
    return { key: made.key, token_id: view.token, ...view, tags, guardrails: made.guardrails };
  }
}

/** Its last four characters are shown, so there must be many more. */
function readSecret(fields: Fields, name: string): string | undefined {
  const secret = fields.text(name) ?? undefined;
  if (secret !== undefined && !/^sk-[!-~]{13,}$/.test(secret))
    refuse(name, 'must start with "sk-" and have 16 to 256 ASCII characters, with no spaces');
  return secret;
}
