import { isRecord } from '@sluice/config';
import { invalidRequest } from '@sluice/core';
import { parseFilter } from '../protocol/filter';
import type { Operation } from '../protocol/operations';
import { attributeOf, toList, toText } from '../protocol/values';

export const MAX_MEMBERS = 50_000;
const MEMBER_FILTERS = new Map([['value', 'value']]);

/** A group while operations are applied to it. */
export interface GroupAttributes {
  displayName: string | undefined;
  externalId: string | undefined;
  readonly members: Set<string>;
}

export function applyToGroup(group: GroupAttributes, { op, attribute, filter, value }: Operation): void {
  if (attribute === 'displayname') group.displayName = op === 'remove' ? undefined : toText(value, 'displayName');
  if (attribute === 'externalid') group.externalId = op === 'remove' ? undefined : toText(value, 'externalId');
  if (attribute !== 'members') return;
  const { members } = group;
  const given = toList(value).map(toMemberId);
  if (filter !== undefined)
    for (const condition of parseFilter(filter, MEMBER_FILTERS))
      members[op === 'add' ? 'add' : 'delete'](condition.value);
  // The standard's "remove" has no value and removes everybody. Microsoft Entra ID lists whom to remove in the value.
  else if (op === 'replace' || (op === 'remove' && value == null)) members.clear();
  for (const id of given) members[op === 'remove' ? 'delete' : 'add'](id);
  if (members.size > MAX_MEMBERS)
    throw invalidRequest('invalid_value', `A group can have at most ${MAX_MEMBERS} members.`);
}

function toMemberId(member: unknown): string {
  const id = toText(isRecord(member) ? attributeOf(member, 'value') : member, 'members.value');
  if (id === undefined) throw invalidRequest('invalid_value', 'Each of "members" needs a user\'s id as its "value".');
  return id;
}
