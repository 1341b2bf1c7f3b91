import { refOf, type AccountRef } from './account';
import { GatewayError } from './gateway-error';

export function forbidden(code: string, message: string, param?: string): GatewayError {
  return new GatewayError({ kind: 'request', status: 403, code, message, param });
}

/** Returns the 403 for a request that an account's policy does not allow. */
export function forbiddenBy(account: AccountRef, code: string, message: string, param?: string): GatewayError {
  return new GatewayError({ kind: 'request', status: 403, code, message, param, refusedBy: refOf(account) });
}

/** The error's code is the noun followed by `_not_found`. `hint` is appended to the message. */
export function notFound(noun: string, id: string, hint = ''): GatewayError {
  const message = `There is no ${noun} "${id}".${hint}`;
  return new GatewayError({ kind: 'request', status: 404, code: `${noun}_not_found`, message });
}

export function conflict(code: string, message: string): GatewayError {
  return new GatewayError({ kind: 'request', status: 409, code, message });
}
