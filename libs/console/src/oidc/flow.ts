import type { CookieSpec } from '../sign-in/cookies';
import { derive, newToken } from '../sign-in/tokens';

export const OIDC_PATH = '/admin/v1/sign-in/oidc';
export const FLOW_MS = 10 * 60_000;

/** This cookie is `Lax`, because the browser comes back from another site. */
export const FLOW_COOKIE: CookieSpec = { name: 'sluice_oidc', path: OIDC_PATH, sameSite: 'lax' };

/**
 * The state of one authorization-code flow. All of the state is in the browser's cookie, so an anonymous client cannot
 * fill a table, and any replica can finish the flow.
 */
export class Flow {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
  /** The page to open after signing in, which is always one of the console's. */
  readonly next: string;
  readonly cookie: string;

  constructor(next: string | undefined, seed: string = newToken()) {
    const isConsolePath = (path: string): boolean => /^\/console(?:[/?][!-~]{0,2000})?$/.test(path);
    this.next =
      next !== undefined && isConsolePath(next) && isConsolePath(new URL(next, 'http://any').pathname)
        ? next
        : '/console';
    this.state = derive(seed, 'state');
    this.nonce = derive(seed, 'nonce');
    this.verifier = derive(seed, 'verifier');
    this.cookie = `${seed}.${Buffer.from(this.next).toString('base64url')}`;
  }

  static fromCookie(cookie: string): Flow {
    const [seed = '', next = ''] = cookie.split('.');
    return new Flow(Buffer.from(next, 'base64url').toString(), seed);
  }
}
