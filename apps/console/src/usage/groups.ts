import type { Schemas } from '../api/client';
import { keyLabels } from '../keys/key-labels';
import { compact, usd } from '../format/numbers';
import { serverOf } from '../mcp/ledger-names';

export type Group = Schemas['UsageGroup'];

export const DIMENSIONS = {
  team: 'Team',
  user: 'User',
  key: 'Key',
  end_user: 'Customer',
  model: 'Requested model',
  target_model: 'Served model',
  provider: 'Provider',
  tag: 'Tag',
} as const;

export type Dimension = keyof typeof DIMENSIONS;

export const METRICS = {
  cost: { label: 'Spend', format: usd, integersOnly: false, of: (group: Group) => group.cost_usd ?? 0 },
  requests: { label: 'Requests', format: compact, integersOnly: true, of: (group: Group) => group.requests },
  tokens: {
    label: 'Tokens',
    format: compact,
    integersOnly: true,
    of: (group: Group) => group.input_tokens + group.output_tokens,
  },
  errors: { label: 'Errors', format: compact, integersOnly: true, of: (group: Group) => group.errors },
} as const;

export type Metric = keyof typeof METRICS;

/** Returns a group's unique id. Keys and users are identified by id, since their names need not be unique. */
export function groupId(group: Group, by: Dimension): string {
  return (by === 'key' ? group.key_id : group[by]) ?? '';
}

export function groupName(group: Group, by: Dimension): string {
  const server = by === 'provider' ? serverOf(group.provider ?? '') : undefined;
  if (server !== undefined) return `MCP server ${server}`;
  if (by === 'tag') return group.tag ?? 'Untagged';
  return (by === 'key' || by === 'user' ? group[`${by}_name`] : group[by]) || `No ${nounOf(by)}`;
}

/** Returns a `groupName` that tells apart the keys among these groups that have the same name. */
export function namesAmong(groups: readonly Group[], by: Dimension): (group: Group) => string {
  const keys = keyLabels(
    groups.flatMap(({ key_id: id, key_name: name, key_team: team }) => (id && name ? { id, name, team } : [])),
  );
  return (group) => keys.get(group.key_id ?? '') ?? groupName(group, by);
}

export function nounOf(by: Dimension): string {
  return DIMENSIONS[by].toLowerCase();
}
