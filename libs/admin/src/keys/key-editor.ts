import { hash, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  Registry,
  forbidden,
  keySettings,
  type Caller,
  type Change,
  type KeyRow,
  type KeySettings,
} from '@sluice/auth';
import { ConfigStore } from '@sluice/config';
import { invalidRequest, parseDuration, parseMoment } from '@sluice/core';
import { checkGuardrails, checkRawProviders } from '../grants/check-names';
import { edit, type Edited } from '../grants/edit';
import type { Extension, KeyExtension } from '../grants/extension';
import { isoTime } from '../grants/grant-views';
import { maySee, teamFor } from '../input/who';
import { conflict, declaredInConfig, keyNotFound } from '../refusals';
import { KeyReader } from './key-reader';
import type { KeyChange, KeyView, KeyWithSecret, NewKey, Rotation } from './key.dto';

type Fields = KeySettings & { readonly team?: string };

/** Makes, changes, rotates and revokes stored keys. A team admin can do so only for its own team's keys that have no role. */
@Injectable()
export class KeyEditor {
  constructor(
    private readonly registry: Registry,
    private readonly config: ConfigStore,
    private readonly reader: KeyReader,
  ) {}

  async create(caller: Caller, input: NewKey, extension: KeyExtension = {}): Promise<KeyWithSecret> {
    const { key, ...secret } = newSecret(extension.secret);
    const row = await this.registry.change(caller.keyId, async (change) => {
      const id = `key_${change.time.toString(36)}${randomBytes(6).toString('hex')}`;
      const asked = { ...input, ...(await extension.prepare?.(change, id, undefined)) };
      const given = { ...asked, team: teamFor(caller, asked.team ?? undefined) };
      const { after, changes } = await this.edited(change, caller, {}, given);
      const { team = null, ...settings } = after;
      const rest = { previous_hash: null, previous_until: null, created_at: change.time, revoked_at: null };
      return change.saveKey(
        { id, team, settings: JSON.stringify(settings), ...secret, ...rest },
        { action: 'key.create', changes },
      );
    });
    return { key, ...(await this.reader.view(row)) };
  }

  async update(caller: Caller, id: string, input: KeyChange, extension: Extension<KeyRow> = {}): Promise<KeyView> {
    const row = await this.changing(caller, id, async (change, before) => {
      checkNotRevoked(before);
      const given = { ...input, ...(await extension.prepare?.(change, id, before)) };
      const fields = { ...keySettings(before), team: before.team ?? undefined };
      const { after, changes } = await this.edited(change, caller, fields, given);
      const { team = null, ...settings } = after;
      if (Object.keys(changes).length === 0) return before;
      return change.saveKey({ ...before, team, settings: JSON.stringify(settings) }, { action: 'key.update', changes });
    });
    return this.reader.view(row);
  }

  /** The id stays, and with it the key's spend and its counts. */
  async rotate(
    caller: Caller,
    id: string,
    { grace = '' }: Rotation,
    extension: KeyExtension = {},
  ): Promise<KeyWithSecret> {
    const { key, ...secret } = newSecret(extension.secret);
    const row = await this.changing(caller, id, async (change, before) => {
      checkNotRevoked(before);
      await extension.prepare?.(change, id, before);
      const previous = { previous_hash: before.hash, previous_until: change.time + (parseDuration(grace) ?? 0) };
      const { changes } = edit(
        { hint: before.hint, previous_key_expires_at: isoTime(before.previous_until) },
        { hint: secret.hint, previous_key_expires_at: isoTime(previous.previous_until) },
      );
      return change.saveKey({ ...before, ...secret, ...previous }, { action: 'key.rotate', changes });
    });
    return { key, ...(await this.reader.view(row)) };
  }

  async revoke(caller: Caller, id: string, extension: Extension<KeyRow> = {}): Promise<KeyView> {
    const row = await this.changing(caller, id, async (change, before) => {
      if (before.revoked_at !== null) return before;
      await extension.prepare?.(change, id, before);
      const { changes } = edit({}, { revoked_at: isoTime(change.time) });
      return change.saveKey({ ...before, revoked_at: change.time }, { action: 'key.revoke', changes });
    });
    return this.reader.view(row);
  }

  private changing(
    caller: Caller,
    id: string,
    work: (change: Change, before: KeyRow) => Promise<KeyRow>,
  ): Promise<KeyRow> {
    const declared = this.config.current.access.keys.find(({ name }) => name === id);
    if (declared !== undefined && maySee(caller, declared.team?.name)) throw declaredInConfig('key', id);
    return this.registry.change(caller.keyId, async (change) => {
      const before = await change.key(id);
      if (before === undefined || !maySee(caller, before.team)) throw keyNotFound(id);
      checkRole(caller, keySettings(before));
      return work(change, before);
    });
  }

  private async edited(
    change: Change,
    caller: Caller,
    before: Partial<Fields>,
    input: KeyChange,
  ): Promise<Edited<Fields>> {
    const expiry = input.expires_at && isoTime(parseMoment(input.expires_at));
    const edited = edit<Fields>(before, { ...input, expires_at: expiry });
    const { team, role } = edited.after;
    checkRole(caller, edited.after);
    checkGuardrails(this.config.current, input.guardrails);
    checkRawProviders(this.config.current, input.raw_providers);
    if (caller.role !== 'admin' && before.guardrails?.some((name) => !edited.after.guardrails?.includes(name)))
      throw forbidden('role_required', 'Only an admin can take a guardrail away.', 'guardrails');
    teamFor(caller, team ?? '');
    if (role === 'team_admin' && team === undefined)
      throw invalidRequest('invalid_value', 'A team_admin needs a team.', 'role');
    const isDeclared = this.config.current.access.teams.some(({ name }) => name === team);
    if (team !== undefined && 'team' in edited.changes && !isDeclared && (await change.team(team)) === undefined)
      throw invalidRequest('team_not_found', `There is no team "${team}". Create it first.`, 'team');
    return edited;
  }
}

function checkRole(caller: Caller, { role, raw_providers }: KeySettings): void {
  if (raw_providers?.length && caller.role !== 'admin')
    throw forbidden(
      'role_required',
      'Only an admin can grant a raw route, or manage a key that has one.',
      'raw_providers',
    );
  if (role !== undefined && caller.role !== 'admin')
    throw forbidden('role_required', 'Only an admin can give a role, or manage a key that has one.', 'role');
}

function checkNotRevoked({ id, revoked_at }: KeyRow): void {
  if (revoked_at !== null) throw conflict('key_revoked', `The key "${id}" has been revoked, which cannot be undone.`);
}

function newSecret(key = `sk-sluice-${randomBytes(24).toString('hex')}`): { key: string; hash: string; hint: string } {
  return { key, hash: hash('sha256', key), hint: key.slice(-4) };
}
