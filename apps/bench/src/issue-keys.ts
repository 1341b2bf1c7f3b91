import type { AnyDefinition } from './definition';
import { GROUP_POLICY, KEY_POLICY, teamName } from './policies';

const CONCURRENT_REQUESTS = 8;

/** Creates the clients' keys, and the teams that they are dealt out to. Returns none if the target has no key route. */
export async function issueKeys(definition: AnyDefinition, origin: string, masterKey: string): Promise<string[]> {
  const { key_route: route, key_request: request = JSON.stringify(KEY_POLICY) } = definition;
  if (route === undefined) return [];
  const post = async (path: string, body: string): Promise<{ key?: unknown }> => {
    const headers = { authorization: `Bearer ${masterKey}`, 'content-type': 'application/json' };
    const reply = await fetch(origin + path, { method: 'POST', headers, body });
    if (!reply.ok) throw new Error(`${origin}${path} responded with status ${reply.status}.`);
    return (await reply.json()) as { key?: unknown };
  };
  const teams = Number(definition.team_count ?? 0);
  await times(teams, (i) => post('/admin/v1/teams', JSON.stringify({ name: teamName(i), ...GROUP_POLICY })));
  return times(Number(definition.key_count ?? 1), async (i) => {
    const body =
      teams === 0 ? request : JSON.stringify({ ...(JSON.parse(request) as object), team: teamName(i % teams) });
    const { key } = await post(route, body);
    if (typeof key !== 'string') throw new Error(`${origin}${route} responded with no key.`);
    return key;
  });
}

async function times<T>(count: number, create: (index: number) => Promise<T>): Promise<T[]> {
  const all: T[] = [];
  while (all.length < count) {
    const length = Math.min(CONCURRENT_REQUESTS, count - all.length);
    all.push(...(await Promise.all(Array.from({ length }, (_, i) => create(all.length + i)))));
  }
  return all;
}
