import type { CookieKind } from '../sign-in/cookies';
import { derive, newToken } from '../sign-in/tokens';

export const OIDC_PATH = '/admin/v1/sign-in/oidc';
export const FLOW_MS = 10 * 60_000;

/** Lax, since the browser comes back from another site. */
export const FLOW_COOKIE: CookieKind = { name: 'sluice_oidc', path: OIDC_PATH, sameSite: 'Lax' };

/** One trip to the identity provider. All of it is in the browser's cookie, so a stranger can fill no table, and any replica can end it. */
export class Flow {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
  /** The page to go on to, which is always one of the console's. */
  readonly next: string;
  readonly cookie: string;

  constructor(next: string | undefined, seed: string = newToken()) {
    const isConsoles = (path: string): boolean => /^\/console(?:[/?][!-~]{0,2000})?$/.test(path);
    this.next =
      next !== undefined && isConsoles(next) && isConsoles(new URL(next, 'http://any').pathname) ? next : '/console';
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
