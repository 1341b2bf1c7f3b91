import { isDeepStrictEqual } from 'node:util';
import type { CatalogSnapshot } from '@sluice/catalog';
import type { Changes, Facts, Settings } from '../accounts/facts';
import { isEmpty, type Fields } from '../accounts/fields';
import { NO_PERMISSION, permissionOf, readPermission, toTools } from '../accounts/tool-permissions';

const MAX_BYTES = 64 * 1024;

/** Reads a key's or a team's `object_permission`. One that is sent back as it was shown changes nothing. */
export function toolsInput(
  fields: Fields,
  before: Settings,
  { mcpServers }: CatalogSnapshot,
): Pick<Changes<Settings>, 'tools'> & Pick<Changes<Facts>, 'object_permission'> {
  const record = fields.record('object_permission');
  if (!record) return {};
  const inner = fields.within('object_permission', record);
  const shown = permissionOf(before) ?? NO_PERMISSION;
  const given = readPermission(inner, shown);
  inner.ignore('object_permission_id');
  inner.refuseUnread();
  if (isDeepStrictEqual(given, shown)) return {};
  if (JSON.stringify(given).length > MAX_BYTES) fields.refuse('object_permission', 'is larger than the limit of 64KiB');
  const servers = [...mcpServers.values()].map(({ name, litellm }) => ({
    name,
    litellm: { names: [name, ...(litellm?.names ?? [])], groups: litellm?.groups ?? [] },
  }));
  const tools = toTools(given, servers, inner.refuse);
  return { tools: tools ?? null, object_permission: tools ? { given, tools } : null };
}

/** An admin's list grants, so it must not take over a field that the admin left out and somebody else has set. */
export function checkNothingAdopted(fields: Fields, before: Settings): void {
  if (!before.tools_only_limit) return;
  const record = fields.record('object_permission') ?? {};
  for (const [name, value] of Object.entries(permissionOf(before) ?? {}))
    if (record[name] == null && (Array.isArray(value) ? !isEmpty(value) : Object.keys(value as object).length > 0))
      fields.refuse(`object_permission.${name}`, 'must be given too, because no admin set its current value');
}
