import { hash, randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Catalog } from '@sluice/catalog';
import { ConfigStore, type KeyFields, type KeySettings } from '@sluice/config';
import { conflict, forbidden, invalidRequest, isoTime, parseMoment, teamNameOf } from '@sluice/core';
import { AccountStore } from '../account-store';
import type { AccountTransaction } from '../account-transaction';
import { checkBudgets, checkGuardrails, checkRawProviders } from '../check-names';
import { applyPatch, type Edited } from '../apply-patch';
import { checkVersion, type Versioned } from '../check-version';
import type { EditHook } from '../edit-hook';
import { declaredInConfig, keyNotFound } from '../errors';
import { canSeeDeclaredKey, canSeeKey, canSeeTeamId, resolveTeamName, type Requester } from '../requester';
import { TeamLookup, noSuchTeam } from '../teams/team-lookup';
import { adminLimitsOf, checkNotLoosened, limitsAfter, type AdminLimits } from './admin-limits';
import { keyIdPrefix, keySettings, type KeyRow } from './key-row';
import { MemberKeys, checkMemberChange } from './member-keys';
import { MAX_OLD_SECRETS, oldSecretColumns, oldSecrets } from './old-secrets';
import { onlyLimitsTools } from './tool-grant';

/** A key with its new secret. Only the secret's hash is stored, so this is the one chance to show it. */
export interface IssuedKey {
  readonly row: KeyRow;
  readonly secret: string;
}

interface IssueHook extends EditHook<KeyRow> {
  /** Replaces the random secret. The adapter must check that it is long enough and not in use. */
  readonly secret?: string;
  /** Runs inside the transaction, once the key has been saved. Throwing rolls the transaction back. */
  readonly inspect?: (transaction: AccountTransaction, row: KeyRow) => Promise<void>;
}

type KeyUpdate = KeyFields & { readonly name?: string };
type Fields = KeySettings & { readonly team?: string; readonly user?: string };

interface EditedKey {
  readonly columns: Pick<KeyRow, 'team' | 'user_id' | 'settings'>;
  readonly changes: Edited<Fields>['changes'];
  readonly limits: AdminLimits;
}

/**
 * Creates, updates, rotates and revokes stored keys. A team admin can manage only its own team's keys that have no
 * role or raw route, and cannot loosen what an admin has set. A member can manage only their own keys.
 */
@Injectable()
export class KeyEditor {
  constructor(
    private readonly store: AccountStore,
    private readonly teams: TeamLookup,
    private readonly config: ConfigStore,
    private readonly catalog: Catalog,
    private readonly memberKeys: MemberKeys,
  ) {}

  async create(
    requester: Requester,
    input: KeyFields & { readonly name: string },
    hook: IssueHook = {},
  ): Promise<IssuedKey> {
    const { secret, ...secretColumns } = newSecret(hook.secret);
    const row = await this.store.transaction(requester.keyId, async (transaction) => {
      const id = keyIdPrefix(transaction.time) + randomBytes(6).toString('hex');
      const requested = { ...input, ...(await hook.prepare?.(transaction, id, undefined)) };
      const fields =
        requester.role === 'member'
          ? await this.memberKeys.complete(transaction, requester, requested)
          : { ...requested, team: resolveTeamName(requester, requested.team ?? undefined) };
      const { columns, changes, limits } = await this.applyInput(transaction, requester, undefined, fields);
      const rest = { previous_hash: null, previous_until: null, created_at: transaction.time, revoked_at: null };
      const key = { id, ...columns, ...secretColumns, ...rest };
      const saved = await transaction.saveKey(key, { action: 'key.create', changes }, limits);
      await hook.inspect?.(transaction, saved);
      return saved;
    });
    return { row, secret };
  }

  async update(
    requester: Requester,
    id: string,
    { if_version, ...input }: KeyUpdate & Versioned,
    hook: Omit<IssueHook, 'secret'> = {},
  ): Promise<KeyRow> {
    return this.changeKey(requester, id, async (transaction, before) => {
      checkNotRevoked(before);
      checkVersion('key', before, if_version);
      const fields = { ...input, ...(await hook.prepare?.(transaction, id, before)) };
      const { columns, changes, limits } = await this.applyInput(transaction, requester, before, fields);
      if (Object.keys(changes).length === 0) return before;
      const saved = await transaction.saveKey({ ...before, ...columns }, { action: 'key.update', changes }, limits);
      await hook.inspect?.(transaction, saved);
      return saved;
    });
  }

  /** Replaces a key's secret. The key keeps its id, and therefore its spend and its counters. */
  async rotate(requester: Requester, id: string, graceMs: number, hook: IssueHook = {}): Promise<IssuedKey> {
    const { secret, ...secretColumns } = newSecret(hook.secret);
    const row = await this.changeKey(requester, id, async (transaction, before) => {
      checkNotRevoked(before);
      await hook.prepare?.(transaction, id, before);
      const previous = retire(before, secretColumns.hash, transaction.time, graceMs);
      const { changes } = applyPatch(
        { hint: before.hint, previous_key_expires_at: isoTime(before.previous_until) },
        { hint: secretColumns.hint, previous_key_expires_at: isoTime(previous.previous_until) },
      );
      // An old secret that still works may be the one that a team admin knows.
      const { delegated, ...settings } = keySettings(before);
      const isDelegated = actsForAnother(requester, before.user_id) || (delegated && graceMs > 0);
      const saved = await transaction.saveKey(
        {
          ...before,
          ...secretColumns,
          ...previous,
          settings: JSON.stringify({ ...settings, delegated: isDelegated || undefined }),
        },
        { action: 'key.rotate', changes },
        adminLimitsOf(before),
      );
      await hook.inspect?.(transaction, saved);
      return saved;
    });
    return { row, secret };
  }

  async revoke(requester: Requester, id: string, hook: EditHook<KeyRow> = {}): Promise<KeyRow> {
    return this.changeKey(requester, id, async (transaction, before) => {
      if (before.revoked_at !== null) return before;
      await hook.prepare?.(transaction, id, before);
      return transaction.revokeKey(before);
    });
  }

  private changeKey(
    requester: Requester,
    id: string,
    work: (transaction: AccountTransaction, before: KeyRow) => Promise<KeyRow>,
  ): Promise<KeyRow> {
    const declared = this.config.current.access.keys.find(({ name }) => name === id);
    if (declared !== undefined && canSeeDeclaredKey(requester, declared)) throw declaredInConfig('key', id);
    return this.store.transaction(requester.keyId, async (transaction) => {
      const before = await transaction.keys.findById(id);
      if (before === undefined || !canSeeKey(requester, before)) throw keyNotFound(id);
      checkRole(requester, keySettings(before));
      return work(transaction, before);
    });
  }

  private async applyInput(
    transaction: AccountTransaction,
    requester: Requester,
    row: KeyRow | undefined,
    input: KeyUpdate,
  ): Promise<EditedKey> {
    const owners = { team: row?.team ? teamNameOf(row.team) : undefined, user: row?.user_id ?? undefined };
    const before = row && { ...keySettings(row), ...owners };
    const expiry = input.expires_at && isoTime(parseMoment(input.expires_at));
    const patch = { ...input, expires_at: expiry };
    const onlyLimits = onlyLimitsTools(
      before,
      applyPatch<Fields>(before ?? {}, patch).after,
      requester.role === 'admin',
    );
    const { after, changes } = applyPatch<Fields>(before ?? {}, { ...patch, tools_only_limit: onlyLimits || null });
    const { team: name, user = null, ...given } = after;
    // Whoever held a key before it was given to this user still knows its secret.
    const isDelegated = 'user' in changes && user !== null && (row !== undefined || actsForAnother(requester, user));
    const settings = isDelegated ? { ...given, delegated: true as const } : given;
    const groups = this.catalog.current.models.flatMap((model) => model.groups);
    if (before !== undefined && requester.role === 'member')
      checkMemberChange(before, settings, Object.keys(changes), groups);
    checkBudgets(settings);
    checkRole(requester, settings);
    checkGuardrails(this.catalog.current, input.guardrails);
    checkRawProviders(this.catalog.current, input.raw_providers);
    resolveTeamName(requester, name ?? '');
    if (settings.role === 'team_admin' && name === undefined)
      throw invalidRequest('invalid_value', 'A team_admin needs a team.', 'role');

    const keepsTeam = input.team === undefined || (row !== undefined && requester.role === 'member');
    const team = keepsTeam ? (row?.team ?? null) : await this.teamId(transaction, requester, name, row);
    // The key's team is gone, and the key moves to the one that has its name now.
    if (row !== undefined && team !== row.team) changes.team ??= { from: name, to: name };
    if (row?.user_id && 'user' in changes && requester.role !== 'admin')
      throw forbidden('role_required', "Only an admin can change a key's user.", 'user');
    if (user !== null && ('user' in changes || 'team' in changes)) await checkUser(transaction, user, team);

    const limitsBefore = row === undefined ? {} : adminLimitsOf(row);
    const limits = requester.role === 'admin' ? limitsAfter(limitsBefore, input, settings) : limitsBefore;
    if (requester.role !== 'admin') checkNotLoosened(limits, settings, Object.keys(changes), groups);
    if (row !== undefined && Object.keys(changes).length === 0 && !isDeepStrictEqual(limits, limitsBefore))
      changes.admin_limits = { from: limitsBefore, to: limits };
    return { columns: { team, user_id: user, settings: JSON.stringify(settings) }, changes, limits };
  }

  /** Returns the id of the team that now has this name. If there is none, a key may keep its former team of that name. */
  private async teamId(
    transaction: AccountTransaction,
    requester: Requester,
    name: string | undefined,
    key: KeyRow | undefined,
  ): Promise<string | null> {
    if (name === undefined) return null;
    const kept = key?.team && teamNameOf(key.team) === name ? key.team : undefined;
    const id = (await this.teams.findId(transaction, name)) ?? kept;
    if (id !== undefined && canSeeTeamId(requester, id)) return id;
    throw noSuchTeam(name, 'team');
  }
}

/** A key in a team gets the same error for an unknown user as for another team's, so that it reveals no user. */
async function checkUser(transaction: AccountTransaction, id: string, teamId: string | null): Promise<void> {
  const user = await transaction.users.findById(id);
  if (teamId !== null && !user?.memberships.some(({ team }) => team === teamId)) {
    const message = `No user with the id "${id}" is a member of the team "${teamNameOf(teamId)}".`;
    throw invalidRequest('not_a_member', message, 'user');
  }
  if (user === undefined) throw invalidRequest('user_not_found', `There is no user with the id "${id}".`, 'user');
}

/** Turns the current secret into an old one. Older secrets keep their grace periods, unless `graceMs` is zero. */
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

/** A delegated key does not speak for its user, so the keys that it makes or rotates are delegated too. */
function actsForAnother({ role, userId, isDelegated = false }: Requester, user: string | null): boolean {
  return role !== 'admin' && user !== null && (isDelegated || (role === 'team_admin' && user !== userId));
}

function checkRole(requester: Requester, { role, raw_providers }: KeySettings): void {
  if (raw_providers?.length && requester.role !== 'admin')
    throw forbidden(
      'role_required',
      'Only an admin can grant a raw route, or manage a key that has one.',
      'raw_providers',
    );
  if (role !== undefined && requester.role !== 'admin')
    throw forbidden('role_required', 'Only an admin can give a role, or manage a key that has one.', 'role');
}

function checkNotRevoked({ id, revoked_at }: KeyRow): void {
  if (revoked_at !== null) throw conflict('key_revoked', `The key "${id}" has been revoked, which cannot be undone.`);
}

function newSecret(
  secret = `sk-sluice-${randomBytes(24).toString('hex')}`,
): Record<'secret' | 'hash' | 'hint', string> {
  return { secret, hash: hash('sha256', secret), hint: secret.slice(-4) };
}
