/**
 * An invalid connection string. The message never quotes a value, because any part of a mistyped URL may be a password.
 */
export class PostgresUrlError extends Error {}

export const POSTGRES_URL_EXPECTED =
  'a URL such as postgres://USER:PASSWORD@HOST:5432/DATABASE, with any odd character in a password percent-encoded';

/** The user and password end at the last `@` before the path, unless that `@` is in the query. */
const URL_FORM = /^postgres(?:ql)?:\/\/(?:((?:(?!\?\w+=)[^/])*)@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/i;
const HOST = /^(?:\[([^\]]+)\]|([^:[\]\s#]*))(?::(\d*))?$/;
const KEYWORD = /\s*(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|((?!')(?:\\.|[^\s\\])*))\s*/gy;

/** Returns the non-empty parameters of a libpq connection string, which is a URL or `keyword=value` pairs. */
export function splitPostgresUrl(text: string): Map<string, string> {
  const pairs = /^\w+\s*=/.test(text) ? splitKeywords(text) : splitUrl(text);
  return new Map(pairs.filter(([, value]) => value !== ''));
}

type Pair = [name: string, value: string];

/** Splits a URL by hand, because the `URL` class cannot parse one with several hosts or with none. */
function splitUrl(text: string): Pair[] {
  const [whole, credentials = '', authority = '', database = '', query = ''] = URL_FORM.exec(text) ?? [];
  const hosts = authority.split(',').map((host) => HOST.exec(host));
  // An `@` in the path means that the password has an unencoded `/`.
  if (whole === undefined || hosts.includes(null) || database.includes('@')) throw malformed();
  const [user, password] = splitAt(':', credentials);
  const list = (part: (host: RegExpExecArray) => string | undefined): string =>
    hosts.map((host) => decode(part(host as RegExpExecArray) ?? '')).join();
  return [
    ['user', decode(user)],
    ['password', decode(password)],
    ['host', list(([, address, name]) => address ?? name)],
    ['port', list(([, , , port]) => port).replace(/^,+$/, '')],
    ['dbname', decode(database)],
    ...query.split('&').filter(Boolean).map(splitParameter),
  ];
}

function splitParameter(parameter: string): Pair {
  if (!/^[\w%.-]+=/.test(parameter)) throw malformed();
  const [name, value] = splitAt('=', parameter);
  // libpq keeps a `+` as it is, but URL libraries write the spaces between options that way.
  return [decode(name), decode(name === 'options' ? value.replaceAll('+', ' ') : value)];
}

function splitKeywords(text: string): Pair[] {
  const matches = [...text.matchAll(KEYWORD)];
  if (matches.map(([whole]) => whole).join('') !== text) throw malformed();
  return matches.map(([, name = '', quoted, bare = '']) => [name, (quoted ?? bare).replace(/\\(.)/g, '$1')]);
}

function splitAt(mark: string, text: string): Pair {
  const at = text.indexOf(mark);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + 1)];
}

/** Decodes percent-encoding. A `%` that does not start a valid escape is kept as it is. */
function decode(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}

function malformed(): PostgresUrlError {
  return new PostgresUrlError(`expected ${POSTGRES_URL_EXPECTED}`);
}
