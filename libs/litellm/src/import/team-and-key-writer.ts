import { hash } from 'node:crypto';
import {
  KeyRepository,
  TeamRepository,
  keySettings,
  teamIdOf,
  teamSettings,
  type AccountTransaction,
  type KeyRow,
} from '@sluice/accounts';
import type { Snapshot } from '@sluice/config';
import { accountOf, teamNameOf } from '@sluice/core';
import { isImported, type Existing, type ImportedKey } from './existing';
import { merge, withReasons } from './merge';
import type { Batch, Outcomes } from './outcomes';
import { DELETED, type AnySettings, type WantedKey, type WantedTeam } from './wanted';
import { keyLabel } from './wanted-keys';

/** Writes one team or key with its spend, and reports it. */
export class TeamAndKeyWriter {
  /** The id of each team that has been written, by its name. */
  readonly teamIds = new Map<string, string>();
  /** For each team that did not receive LiteLLM's limits, the reason. */
  private readonly skippedTeams = new Map<string, string>();

  constructor(
    private readonly existing: Existing,
    private readonly snapshot: Snapshot,
    private readonly outcomes: Outcomes,
  ) {}

  async team(wanted: WantedTeam, batch: Batch): Promise<void> {
    const [{ name }, { reader, change }] = [wanted, batch];
    const [found] = await new TeamRepository(reader).findByNames([name]);
    const row = found && (found.deleted_at === null || isImported(found)) ? found : undefined;
    const isTaken =
      this.snapshot.access.teams.some((team) => team.name === name) || (row !== undefined && !isImported(row));
    if (isTaken || row?.deleted_at != null) {
      const why = `the team "${name}" ${isTaken ? "exists in Sluice already, without LiteLLM's limits" : 'has been deleted in Sluice'}`;
      this.skippedTeams.set(name, why);
      return this.outcomes.report.add('Not imported', `${wanted.label}: ${why}`);
    }
    const { after, changes } = this.outcomes.resolve('Teams', wanted, row && teamSettings(row));
    const created_at = row?.created_at ?? wanted.createdAt ?? Date.now();
    const note = changes && { action: row ? 'team.update' : 'team.create', changes };
    // In a dry run a new team gets no id. An id that no team can have stands in for it, and likewise has no spend.
    const id = row === undefined ? ((await change?.newTeamId(name)) ?? `${name}#new`) : teamIdOf(row);
    this.teamIds.set(name, id);
    if (note) await change?.saveTeam({ id, name, settings: JSON.stringify(after), created_at, deleted_at: null }, note);
    await this.outcomes.carry('Teams', accountOf('team', id), wanted, batch);
  }

  /** `user` is the Sluice id of the key's user. */
  async key(given: WantedKey, user: string | undefined, batch: Batch): Promise<void> {
    const [wanted, { reader, change }] = [{ ...given, settings: { ...given.settings, user } }, batch];
    const { token, hint, label } = wanted;
    const earlier = this.existing.earlierOf(token);
    if (earlier === undefined && this.existing.has(token))
      return this.outcomes.report.add('Not imported', `${label}: Sluice has this key already`);
    const row = earlier && (await new KeyRepository(reader).findById(earlier.id));
    const before = row && withOwners(row);
    const { settings, conflicts } = merge(before ?? {}, wanted, { source: this.outcomes.source, token });
    if (row?.revoked_at != null) return this.outcomes.report.add('Kept as in Sluice', `${label}: it has been revoked`);
    const teamProblem = settings.team === wanted.settings.team ? this.skippedTeams.get(settings.team ?? '') : undefined;
    const after = withReasons(settings, [...wanted.reasons, ...(teamProblem === undefined ? [] : [teamProblem])]);
    const changes = this.outcomes.record('Keys', wanted, before, after, conflicts);
    const created_at = wanted.createdAt ?? Date.now();
    const id = `key_${Math.max(created_at, 0).toString(36).padStart(8, '0')}${hash('sha256', token).slice(0, 12)}`;
    const fresh = {
      id,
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
    await this.outcomes.carry('Keys', accountOf('key', rest.id), wanted, batch);
  }

  async deleted(earlier: ImportedKey, { reader, change }: Batch): Promise<void> {
    const row = await new KeyRepository(reader).findById(earlier.id);
    if (row === undefined || row.revoked_at !== null) return;
    const label = keyLabel(keySettings(row).name, earlier.imported.token ?? row.hash);
    const after = withReasons(withOwners(row), [DELETED]);
    const changes = this.outcomes.record('Keys', { label, notes: [] }, withOwners(row), after, []);
    if (changes) await saveKey(change, row, after, { action: 'key.update', changes });
  }
}

function withOwners(row: KeyRow): AnySettings {
  return {
    ...keySettings(row),
    ...(row.team !== null && { team: teamNameOf(row.team) }),
    ...(row.user_id && { user: row.user_id }),
  };
}

async function saveKey(
  change: AccountTransaction | undefined,
  row: Omit<KeyRow, 'team' | 'user_id' | 'settings' | 'revision'> & Partial<Pick<KeyRow, 'team'>>,
  { team: name, user, ...settings }: AnySettings,
  note: { action: string; changes: object },
): Promise<void> {
  if (change === undefined) return;
  const kept = row.team && teamNameOf(row.team) === name ? row.team : undefined;
  const team = name === undefined ? null : (kept ?? (await change.latestTeamId(name)));
  await change.saveKey({ ...row, team, user_id: user ?? null, settings: JSON.stringify(settings) }, note);
}
