import { invalidRequest, type GatewayError } from '@sluice/core';

/** The most files, responses or items that one request or one batch may refer to. */
export const MAX_REFERENCES = 10_000;

export function tooManyReferences(): GatewayError {
  return invalidRequest('invalid_value', `The request names more than the limit of ${MAX_REFERENCES} files or items.`);
}
