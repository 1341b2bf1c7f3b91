import { GROUP_SCHEMA, MAX_PAGE_SIZE, USER_SCHEMA } from './resources';

const CORE = 'urn:ietf:params:scim:schemas:core:2.0';

function attribute(name: string, traits: object = {}): object {
  const defaults = { multiValued: false, required: false, caseExact: false, uniqueness: 'none' };
  return { name, type: 'string', ...defaults, mutability: 'readWrite', returned: 'default', ...traits };
}

function complex(name: string, multiValued: boolean, subAttributes: object[]): object {
  return attribute(name, { type: 'complex', multiValued, subAttributes });
}

const TYPES = [
  {
    name: 'User',
    schema: USER_SCHEMA,
    attributes: [
      attribute('userName', { required: true, uniqueness: 'server' }),
      attribute('displayName'),
      complex('name', false, [attribute('formatted'), attribute('givenName'), attribute('familyName')]),
      complex('emails', true, [attribute('value'), attribute('type'), attribute('primary', { type: 'boolean' })]),
      attribute('active', { type: 'boolean' }),
    ],
  },
  {
    name: 'Group',
    schema: GROUP_SCHEMA,
    attributes: [
      attribute('displayName', { required: true }),
      complex('members', true, [attribute('value', { caseExact: true, mutability: 'immutable' })]),
    ],
  },
];

export const SERVICE_PROVIDER_CONFIG = {
  schemas: [`${CORE}:ServiceProviderConfig`],
  patch: { supported: true },
  bulk: { supported: false, maxOperations: 0, maxPayloadSize: 0 },
  filter: { supported: true, maxResults: MAX_PAGE_SIZE },
  changePassword: { supported: false },
  sort: { supported: false },
  etag: { supported: false },
  authenticationSchemes: [
    { type: 'oauthbearertoken', name: 'Bearer token', description: 'The value of SLUICE_SCIM_TOKEN.' },
  ],
  meta: { resourceType: 'ServiceProviderConfig' },
};

/** The documents of the two endpoints that describe the resources, by endpoint. */
export const DESCRIPTIONS: Readonly<Record<string, readonly { readonly id: string }[]>> = {
  ResourceTypes: TYPES.map(({ name, schema }) => ({
    schemas: [`${CORE}:ResourceType`],
    id: name,
    name,
    endpoint: `/${name}s`,
    schema,
    meta: { resourceType: 'ResourceType' },
  })),
  Schemas: TYPES.map(({ name, schema, attributes }) => ({
    schemas: [`${CORE}:Schema`],
    id: schema,
    name,
    attributes,
    meta: { resourceType: 'Schema' },
  })),
};
