import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
  KeyRepository,
  TeamRepository,
  applyPatch,
  keySettings,
  teamIdOf,
  teamSettings,
  type AccountTransaction,
  type KeyRow,
  type QueryRunner,
} from '@sluice/accounts';
import type { Snapshot } from '@sluice/config';
import { accountOf, teamNameOf } from '@sluice/core';
import { carrySpend, spendToCarry } from '@sluice/ledger';
import { isUserTeam } from '../accounts/names';
import { isImported, type Existing, type ImportedKey } from './existing';
import { merge, withReasons, type SettingsWithTeam } from './merge';
import type { Kind, Report } from './report';
import { DELETED, type Wanted, type WantedKey, type WantedTeam } from './wanted';
import { keyLabel } from './wanted-keys';

/** Writes one team or key with its spend, and reports it. Without a `change`, the writer only reports. */
export class Writer {
  /** For each team that did not receive LiteLLM's limits, the reason. */
  private readonly skippedTeams = new Map<string, string>();

  constructor(
    private readonly existing: Existing,
    private readonly snapshot: Snapshot,
    private readonly source: string,
    private readonly report: Report,
  ) {}

  async team(wanted: WantedTeam, reader: QueryRunner, change: AccountTransaction | undefined): Promise<void> {
    const { name } = wanted;
    const [found] = await new TeamRepository(reader).findByNames([name]);
    const row = found && (found.deleted_at === null || isImported(found)) ? found : undefined;
    const isTaken =
      this.snapshot.access.teams.some((team) => team.name === name) || (row !== undefined && !isImported(row));
    if (isTaken || row?.deleted_at != null) {
      const why = `the team "${name}" ${isTaken ? "exists in Sluice already, without LiteLLM's limits" : 'has been deleted in Sluice'}`;
      this.skippedTeams.set(name, why);
      return this.report.add('Not imported', `${wanted.label}: ${why}`);
    }
    const before = row && teamSettings(row);
    const { settings, conflicts } = merge(before ?? {}, wanted, { source: this.source });
    const after = withReasons(settings, wanted.reasons);
    const kind = isUserTeam(name) ? 'Users' : 'Teams';
    const changes = this.reportOutcome(kind, wanted, before, after, conflicts);
    const created_at = row?.created_at ?? wanted.createdAt ?? Date.now();
    const note = changes && { action: row ? 'team.update' : 'team.create', changes };
    // In a dry run a new team gets no id. The empty id stands in for it, and likewise has no spend.
    const id = row === undefined ? ((await change?.newTeamId(name)) ?? '') : teamIdOf(row);
    if (note) await change?.saveTeam({ id, name, settings: JSON.stringify(after), created_at, deleted_at: null }, note);
    await this.spend(kind, accountOf('team', id), wanted, reader, change);
  }

  async key(wanted: WantedKey, reader: QueryRunner, change: AccountTransaction | undefined): Promise<void> {
    const { token, hint, label } = wanted;
    const earlier = this.existing.earlierOf(token);
    if (earlier === undefined && this.existing.has(token))
      return this.report.add('Not imported', `${label}: Sluice has this key already`);
    const row = earlier && (await new KeyRepository(reader).findById(earlier.id));
    const before = row && settingsWithTeam(row);
    const { settings, conflicts } = merge(before ?? {}, wanted, { source: this.source, token });
    if (row?.revoked_at != null) return this.report.add('Kept as in Sluice', `${label}: it has been revoked`);
    const teamProblem = settings.team === wanted.settings.team ? this.skippedTeams.get(settings.team ?? '') : undefined;
    const after = withReasons(settings, [...wanted.reasons, ...(teamProblem === undefined ? [] : [teamProblem])]);
    const changes = this.reportOutcome('Keys', wanted, before, after, conflicts);
    const created_at = wanted.createdAt ?? Date.now();
    const id = `key_${Math.max(created_at, 0).toString(36).padStart(8, '0')}${hash('sha256', token).slice(0, 12)}`;
    const fresh = {
      id,
      user_id: null,
      hash: token,
      hint,
      previous_hash: null,
      previous_until: null,
      created_at,
      revoked_at: null,
    };
    // A secret that Sluice issued is kept. A secret that came from LiteLLM is updated to LiteLLM's current one.
    const rest = row === undefined ? fresh : row.hash === earlier?.imported.token ? { ...row, hash: token, hint } : row;
    if (changes) await saveKey(change, rest, after, { action: row ? 'key.update' : 'key.create', changes });
    await this.spend('Keys', accountOf('key', rest.id), wanted, reader, change);
  }

  async deleted(earlier: ImportedKey, reader: QueryRunner, change: AccountTransaction | undefined): Promise<void> {
    const row = await new KeyRepository(reader).findById(earlier.id);
    if (row === undefined || row.revoked_at !== null) return;
    const label = keyLabel(keySettings(row).name, earlier.imported.token ?? row.hash);
    const after = withReasons(settingsWithTeam(row), [DELETED]);
    const changes = this.reportOutcome('Keys', { label, notes: [] }, settingsWithTeam(row), after, []);
    if (changes) await saveKey(change, row, after, { action: 'key.update', changes });
  }

  /** Adds an account's outcome to the report, and returns the changes for the audit trail if there are any. */
  private reportOutcome(
    kind: Kind,
    { label, notes }: Pick<Wanted, 'label' | 'notes'>,
    before: SettingsWithTeam | undefined,
    after: SettingsWithTeam,
    conflicts: readonly string[],
  ): object | undefined {
    const { report } = this;
    const removed = Object.fromEntries(Object.keys(before ?? {}).map((name) => [name, null]));
    const { changes } = applyPatch(before ?? {}, { ...removed, ...after });
    const isChanged = !isDeepStrictEqual(before, JSON.parse(JSON.stringify(after)));
    report.count(kind, before === undefined ? 'new' : isChanged ? 'changed' : 'unchanged');
    const reasons = after.litellm?.imported?.reasons.join('; ');
    if (after.blocked) report.count(kind, 'blocked');
    if (reasons)
      report.add(
        after.blocked ? 'Blocked' : 'Kept as in Sluice',
        `${label}: ${after.blocked ? '' : 'unblocked, though '}${reasons}`,
      );
    else if (after.blocked) report.add('Blocked only in Sluice', label);
    if (conflicts.length > 0)
      report.add('Kept as in Sluice', `${label}: ${conflicts.join(', ')}, changed on both sides`);
    for (const note of notes) report.add('Notes', `${label}: ${note}`);
    return isChanged ? changes : undefined;
  }

  private async spend(
    kind: Kind,
    account: string,
    { spend }: Wanted,
    reader: QueryRunner,
    change: AccountTransaction | undefined,
  ): Promise<void> {
    const cost = await spendToCarry(reader, account, spend.start, spend.total);
    if (cost > 0) this.report.count(kind, 'spend');
    if (change !== undefined) await carrySpend(change.session, account, spend.start, cost);
  }
}

function settingsWithTeam(row: KeyRow): SettingsWithTeam {
  return { ...keySettings(row), ...(row.team !== null && { team: teamNameOf(row.team) }) };
}

async function saveKey(
  change: AccountTransaction | undefined,
  row: Omit<KeyRow, 'team' | 'settings' | 'revision'> & Partial<Pick<KeyRow, 'team'>>,
  { team: name, ...settings }: SettingsWithTeam,
  note: { action: string; changes: object },
): Promise<void> {
  if (change === undefined) return;
  const kept = row.team && teamNameOf(row.team) === name ? row.team : undefined;
  const team = name === undefined ? null : (kept ?? (await change.latestTeamId(name)));
  await change.saveKey({ ...row, team, settings: JSON.stringify(settings) }, note);
}
