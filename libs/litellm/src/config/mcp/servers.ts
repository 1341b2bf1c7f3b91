import { ConfigError } from '@sluice/config';
import type { LitellmFile } from '../input/read-file';
import { Section, isOn } from '../input/section';
import { isMapping, textOf, unlessEmpty, type Mapping } from '../input/values';
import { Skip } from '../model-list/skip';
import { translateServer } from './server';

const NEEDS_END_USER = 'require_end_user_mcp_access_defined';

/** Translates the file's `mcp_servers`. A server that cannot be served is skipped with a notice. */
export function readMcpServers(file: LitellmFile): Mapping | undefined {
  const { top, general, litellm, notices } = file;
  const given = top.take('mcp_servers') ?? {};
  if (!isMapping(given)) return void notices.notApplied('mcp_servers', 'it is not a mapping by name');
  const aliases = litellm.take('mcp_aliases');
  const needsEndUser = isOn(general.peek(NEEDS_END_USER));
  const servers = new Map<string, Mapping>();
  for (const [ownName, value] of Object.entries(given)) {
    const path = `mcp_servers.${ownName}`;
    const alias = Object.entries(isMapping(aliases) ? aliases : {}).find(([, name]) => textOf(name) === ownName)?.[0];
    try {
      if (needsEndUser) throw new Skip(`Sluice cannot enforce ${NEEDS_END_USER}`);
      const { name, fields } = translateServer(ownName, new Section(path, value, notices), file, alias);
      if (servers.has(name)) throw new Skip(`another server has the name "${name}"`);
      servers.set(name, fields);
    } catch (error) {
      notices.add(path, `skipped, because ${reasonToSkip(error)}`);
    }
  }
  return unlessEmpty(Object.fromEntries(servers));
}

/** Returns the end of a sentence that starts with "skipped, because". Any other kind of error is thrown again. */
export function reasonToSkip(error: unknown): string {
  if (error instanceof ConfigError) return `it is invalid (${error.problems.join('; ')})`;
  if (error instanceof Skip) return error.message;
  throw error;
}
