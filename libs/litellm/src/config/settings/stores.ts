import { parseJson } from '@sluice/dialects';
import type { LitellmFile } from '../input/read-file';
import type { Section } from '../input/section';
import { Reference, changed, isList, isMapping, joined, listOf, textOf, type Text, type Value } from '../input/values';

/** Returns the database's URL from the file, or else from LiteLLM's variables. */
export function databaseUrl({ general, variables, notices, keepsUnset }: LitellmFile): Text | undefined {
  const given = general.text('database_url');
  const usual = variables.first('DATABASE_URL');
  if (textOf(given) !== undefined && usual !== undefined && textOf(given) !== textOf(usual))
    notices.notApplied(general.at('database_url'), 'DATABASE_URL is set, and here a variable overrides the file');
  if (given !== undefined && (keepsUnset || textOf(given) !== undefined)) return given;
  if (given instanceof Reference)
    notices.notApplied(general.at('database_url'), `the variable ${given.variables.join(', ')} is not set`);
  const [host, port, name, user, password] = ['HOST', 'PORT', 'NAME', 'USERNAME', 'PASSWORD'].map((part) =>
    variables.first(`DATABASE_${part}`),
  );
  if (usual !== undefined || host === undefined || name === undefined) return usual;
  const address = textOf(host)?.includes(':') || !isPort(port) ? host : joined(host, ':', port as Text);
  return joined('postgres://', userInfo(user, password, notices), address, '/', name);
}

/** Combines the Redis settings of the router, the cache and the variables into one URL. `cache` is `cache_params`. */
export function redisUrl(file: LitellmFile, cache: Section): Text | undefined {
  const { router, variables, notices, keepsUnset } = file;
  const setting = (name: string, cacheKey = name): Text | undefined => {
    const given = [router.text(`redis_${name}`), cache.text(cacheKey)];
    const [first, second] = given.filter((text) => text !== undefined && (keepsUnset || textOf(text) !== undefined));
    if (second !== undefined && textOf(second) !== textOf(first))
      notices.notApplied(
        cache.at(cacheKey),
        `one server is used for everything, and ${router.at(`redis_${name}`)} is set`,
      );
    const found = first ?? variables.first(`REDIS_${name.toUpperCase()}`);
    if (found === undefined && name === 'host' && given.some((text) => text instanceof Reference))
      notices.notApplied('the Redis settings', 'the variable for the host is not set. Limits hold for each replica');
    return found;
  };
  const [url, host, port, user, password, db, ssl] = ['url', 'host', 'port', 'username', 'password', 'db', 'ssl'].map(
    (name) => setting(name),
  );
  const cluster = nodes(cache.take('redis_startup_nodes') ?? variables.first('REDIS_CLUSTER_NODES'));
  const sentinels = nodes(cache.take('sentinel_nodes') ?? variables.first('REDIS_SENTINEL_NODES'));
  const service = cache.text('service_name') ?? variables.first('REDIS_SERVICE_NAME') ?? 'mymaster';
  const sentinelPassword = cache.text('sentinel_password') ?? variables.first('REDIS_SENTINEL_PASSWORD');
  const scheme = /^true$/i.test(textOf(ssl) ?? '') ? 'rediss' : 'redis';
  const credentials = userInfo(user, password, notices);
  const database = db === undefined ? '' : joined('/', db);
  if (cluster !== '') return joined(`${scheme}+cluster://`, credentials, cluster);
  if (sentinels !== '') {
    const query = sentinelPassword ? joined('?sentinel_password=', encoded(sentinelPassword, notices)) : '';
    return joined(`${scheme}+sentinel://`, credentials, sentinels, '/', service, database, query);
  }
  if (url !== undefined || host === undefined) return url;
  return joined(`${scheme}://`, credentials, host, isPort(port) ? joined(':', port as Text) : '', database);
}

/** Returns false for a URL, which Kubernetes puts in `REDIS_PORT` if the namespace has a Service named `redis`. */
function isPort(port: Text | undefined): boolean {
  return port !== undefined && !textOf(port)?.startsWith('tcp://');
}

function userInfo(user: Text | undefined, password: Text | undefined, notices: LitellmFile['notices']): Text {
  if (user === undefined && password === undefined) return '';
  return joined(encoded(user ?? '', notices), ':', encoded(password ?? '', notices), '@');
}

function encoded(text: Text, notices: LitellmFile['notices']): Text {
  const result = changed(text, encodeURIComponent);
  if (!(text instanceof Reference) || result === text) return result;
  notices.add(text.variables.join(', '), 'in an imported file it is part of a URL, and must be percent-encoded');
  return result;
}

/**
 * Returns `host:port` entries separated by commas. The input is a list of pairs or mappings, or the JSON of such a
 * list.
 */
function nodes(given: Value | undefined): string {
  const list = isList(given) ? given : (parseJson(textOf(given) ?? '[]') as Value | undefined);
  return listOf(list)
    .map((node) => (isMapping(node) ? [node.host, node.port] : listOf(node)).map((part) => textOf(part)).join(':'))
    .join(',');
}
