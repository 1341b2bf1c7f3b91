import { hash, randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import {
  Directory,
  MAX_OLD_SECRETS,
  Registry,
  adminLimits,
  forbidden,
  keySettings,
  oldSecretColumns,
  oldSecrets,
  teamIdOf,
  type Change,
  type KeyRow,
  type KeySettings,
  type Principal,
} from '@sluice/auth';
import { Catalog } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { invalidRequest, parseDuration, parseMoment, teamNameOf } from '@sluice/core';
import { checkGuardrails, checkRawProviders } from '../grants/check-names';
import { edit, type Edited } from '../grants/edit';
import type { Extension, KeyExtension } from '../grants/extension';
import { isoTime } from '../grants/grant-views';
import { maySee, maySeeNamed, teamFor } from '../input/who';
import { conflict, declaredInConfig, keyNotFound } from '../refusals';
import { checkNotLoosened, limitsAfter, type AdminLimits } from './admin-limits';
import { KeyReader } from './key-reader';
import type { KeyChange, KeyView, KeyWithSecret, NewKey, Rotation } from './key.dto';

type Fields = KeySettings & { readonly team?: string };

interface EditedKey {
  readonly columns: Pick<KeyRow, 'team' | 'settings'>;
  readonly changes: Edited<Fields>['changes'];
  readonly limits: AdminLimits;
}

/**
 * Makes, changes, rotates and revokes stored keys. A team admin can do so only for its own team's keys that have no
 * role or raw route, and cannot loosen what an admin has set.
 */
@Injectable()
export class KeyEditor {
  constructor(
    private readonly registry: Registry,
    private readonly directory: Directory,
    private readonly config: ConfigStore,
    private readonly catalog: Catalog,
    private readonly reader: KeyReader,
  ) {}

  async create(caller: Principal, input: NewKey, extension: KeyExtension = {}): Promise<KeyWithSecret> {
    const { key, ...secret } = newSecret(extension.secret);
    const row = await this.registry.change(caller.keyId, async (change) => {
      const id = `key_${change.time.toString(36)}${randomBytes(6).toString('hex')}`;
      const asked = { ...input, ...(await extension.prepare?.(change, id, undefined)) };
      const given = { ...asked, team: teamFor(caller, asked.team ?? undefined) };
      const { columns, changes, limits } = await this.edited(change, caller, undefined, given);
      const rest = { previous_hash: null, previous_until: null, created_at: change.time, revoked_at: null };
      return change.saveKey({ id, ...columns, ...secret, ...rest }, { action: 'key.create', changes }, limits);
    });
    return { key, ...(await this.reader.view(row)) };
  }

  async update(caller: Principal, id: string, input: KeyChange, extension: Extension<KeyRow> = {}): Promise<KeyView> {
    const row = await this.changing(caller, id, async (change, before) => {
      checkNotRevoked(before);
      const given = { ...input, ...(await extension.prepare?.(change, id, before)) };
      const { columns, changes, limits } = await this.edited(change, caller, before, given);
      if (Object.keys(changes).length === 0) return before;
      return change.saveKey({ ...before, ...columns }, { action: 'key.update', changes }, limits);
    });
    return this.reader.view(row);
  }

  /** The id stays, and with it the key's spend and its counts. */
  async rotate(
    caller: Principal,
    id: string,
    { grace = '' }: Rotation,
    extension: KeyExtension = {},
  ): Promise<KeyWithSecret> {
    const { key, ...secret } = newSecret(extension.secret);
    const row = await this.changing(caller, id, async (change, before) => {
      checkNotRevoked(before);
      await extension.prepare?.(change, id, before);
      const previous = retire(before, secret.hash, change.time, parseDuration(grace) ?? 0);
      const { changes } = edit(
        { hint: before.hint, previous_key_expires_at: isoTime(before.previous_until) },
        { hint: secret.hint, previous_key_expires_at: isoTime(previous.previous_until) },
      );
      return change.saveKey({ ...before, ...secret, ...previous }, { action: 'key.rotate', changes }, limitsOf(before));
    });
    return { key, ...(await this.reader.view(row)) };
  }

  async revoke(caller: Principal, id: string, extension: Extension<KeyRow> = {}): Promise<KeyView> {
    const row = await this.changing(caller, id, async (change, before) => {
      if (before.revoked_at !== null) return before;
      await extension.prepare?.(change, id, before);
      const { changes } = edit({}, { revoked_at: isoTime(change.time) });
      return change.saveKey({ ...before, revoked_at: change.time }, { action: 'key.revoke', changes });
    });
    return this.reader.view(row);
  }

  private changing(
    caller: Principal,
    id: string,
    work: (change: Change, before: KeyRow) => Promise<KeyRow>,
  ): Promise<KeyRow> {
    const declared = this.config.current.access.keys.find(({ name }) => name === id);
    if (declared !== undefined && maySeeNamed(caller, declared.team?.name)) throw declaredInConfig('key', id);
    return this.registry.change(caller.keyId, async (change) => {
      const before = await change.key(id);
      if (before === undefined || !maySee(caller, before.team)) throw keyNotFound(id);
      checkRole(caller, keySettings(before));
      return work(change, before);
    });
  }

  private async edited(
    change: Change,
    caller: Principal,
    row: KeyRow | undefined,
    input: KeyChange,
  ): Promise<EditedKey> {
    const before = row && { ...keySettings(row), team: row.team === null ? undefined : teamNameOf(row.team) };
    const expiry = input.expires_at && isoTime(parseMoment(input.expires_at));
    const { after, changes } = edit<Fields>(before ?? {}, { ...input, expires_at: expiry });
    const { team: name, ...settings } = after;
    checkRole(caller, settings);
    checkGuardrails(this.catalog.current, input.guardrails);
    checkRawProviders(this.catalog.current, input.raw_providers);
    teamFor(caller, name ?? '');
    if (settings.role === 'team_admin' && name === undefined)
      throw invalidRequest('invalid_value', 'A team_admin needs a team.', 'role');

    const team = input.team === undefined ? (row?.team ?? null) : await this.teamId(change, caller, name, row);
    // The key's team is gone, and the key moves to the one that has its name now.
    if (row !== undefined && team !== row.team) changes.team ??= { from: name, to: name };

    const limitsBefore = row === undefined ? {} : limitsOf(row);
    const limits = caller.role === 'admin' ? limitsAfter(limitsBefore, input, settings) : limitsBefore;
    const groups = this.catalog.current.models.flatMap((model) => model.groups);
    if (caller.role !== 'admin') checkNotLoosened(limits, settings, Object.keys(changes), groups);
    if (row !== undefined && Object.keys(changes).length === 0 && !isDeepStrictEqual(limits, limitsBefore))
      changes.admin_limits = { from: limitsBefore, to: limits };
    return { columns: { team, settings: JSON.stringify(settings) }, changes, limits };
  }

  /** The id of the team that has this name now. If none has, a key may keep the team that it had under that name. */
  private async teamId(
    change: Change,
    caller: Principal,
    name: string | undefined,
    key: KeyRow | undefined,
  ): Promise<string | null> {
    if (name === undefined) return null;
    const isDeclared = this.config.current.access.teams.some((team) => team.name === name);
    const stored = await change.team(name);
    const kept = key?.team && teamNameOf(key.team) === name ? key.team : undefined;
    const id = (isDeclared ? this.directory.team(name)?.id : stored && teamIdOf(stored)) ?? kept;
    if (id !== undefined && maySee(caller, id)) return id;
    throw invalidRequest('team_not_found', `There is no team "${name}". Create it first.`, 'team');
  }
}

function limitsOf(row: KeyRow): AdminLimits {
  return limitsAfter(adminLimits(row), {}, {});
}

/** Makes the current secret an old one. Older secrets keep the grace that they were given, unless there is none now. */
function retire(row: KeyRow, newHash: string, now: number, graceMs: number): ReturnType<typeof oldSecretColumns> {
  const working = graceMs === 0 ? [] : oldSecrets(row).filter(({ until }) => until > now);
  if (working.length >= MAX_OLD_SECRETS) {
    const next = isoTime(Math.min(...working.map(({ until }) => until)));
    throw conflict(
      'too_many_old_keys',
      `This key has ${MAX_OLD_SECRETS} old secrets that still work, which is the limit. Rotate it after ${next}, or with a grace of 0s, which ends them all.`,
    );
  }
  return oldSecretColumns(newHash, { hash: row.hash, until: now + graceMs }, working);
}

function checkRole(caller: Principal, { role, raw_providers }: KeySettings): void {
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
