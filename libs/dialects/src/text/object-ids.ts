import { invalidRequest, type GatewayError } from '@sluice/core';

/** The most files, responses or items that one request or one batch may refer to. */
export const MAX_REFERENCES = 10_000;

export function tooManyReferences(): GatewayError {
  return invalidRequest('invalid_value', `The request names more than the limit of ${MAX_REFERENCES} files or items.`);
}

/** Returns true for an id of a provider's file, batch or response that is safe to store and to put in a URL. */
export function isObjectId(id: unknown): id is string {
  return typeof id === 'string' && /^[!-~]{1,256}$/.test(id);
}
