/** Returns a URL's path without the repeated and trailing slashes that the router ignores. */
export function routedPath(url: string): string {
  return (url.split('?', 1)[0] as string).replace(/\/{2,}/g, '/').replace(/\/$/, '');
}
