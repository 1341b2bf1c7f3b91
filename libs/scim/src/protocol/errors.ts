import { GatewayError } from '@sluice/core';

/** The `scimType` of RFC 7644 for each of the gateway's error codes that has one. */
const SCIM_TYPES: Readonly<Record<string, string>> = {
  invalid_filter: 'invalidFilter',
  invalid_json: 'invalidSyntax',
  invalid_syntax: 'invalidSyntax',
  invalid_path: 'invalidPath',
  invalid_value: 'invalidValue',
  no_target: 'noTarget',
  user_exists: 'uniqueness',
  group_exists: 'uniqueness',
};

export function scimError(status: number, code: string, message: string): GatewayError {
  return new GatewayError({ kind: 'request', status, code, message });
}

export function toErrorBody({ status, code, message }: GatewayError): object {
  const schemas = ['urn:ietf:params:scim:api:messages:2.0:Error'];
  return { schemas, status: `${status}`, scimType: SCIM_TYPES[code], detail: message };
}
