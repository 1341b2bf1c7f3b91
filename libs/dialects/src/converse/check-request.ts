import { GatewayError, invalidRequest } from '@sluice/core';
import { memberOf, type Tree, type TreeObject } from '../json/json-tree';

/** The fields whose members the client names. */
const FREE_FORM = new Set(['input', 'json', 'requestMetadata', 'promptVariables']);
/** The fields that name something in the gateway's own AWS account. */
const STORED = /^(?:s3Location|projectIdentifier)$/i;
/** The models' own names for the token cap. */
const TOKEN_CAP = /^max_?(?:(?:completion|output|new)_?)?(?:tokens(?:_to_sample)?|gen_len)$/i;

/** Refuses a request that would use the gateway's AWS account, or cap its output where a budget does not look. */
export function checkRequest(body: TreeObject): TreeObject {
  checkNotStored(body);
  const additional = body.get('additionalModelRequestFields');
  for (const fields of [additional, memberOf(additional, 'inferenceConfig')]) {
    if (fields instanceof Map && [...fields.keys()].some((name) => TOKEN_CAP.test(name))) {
      const message = 'Give the token cap as "inferenceConfig.maxTokens".';
      throw invalidRequest('invalid_value', message, 'additionalModelRequestFields');
    }
  }
  return body;
}

/** No client can store such an object through the gateway, so none of them belongs to a tenant. */
function checkNotStored(value: Tree): void {
  if (Array.isArray(value)) return value.forEach(checkNotStored);
  if (!(value instanceof Map)) return;
  for (const [param, member] of value) {
    if (STORED.test(param)) {
      const message = `"${param}" names something in the gateway's own AWS account, which no key owns.`;
      throw new GatewayError({ kind: 'request', status: 404, code: 'file_not_found', message, param });
    }
    if (!FREE_FORM.has(param)) checkNotStored(member);
  }
}
