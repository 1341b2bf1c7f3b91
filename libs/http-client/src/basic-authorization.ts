import { unescape } from 'node:querystring';

/** Returns the user name and password of a URL as an `authorization` value, or `undefined` if it has no user name. */
export function basicAuthorization({ username, password }: URL): string | undefined {
  if (username === '') return undefined;
  return `Basic ${Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64')}`;
}
