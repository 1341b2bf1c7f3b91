import 'reflect-metadata';
import type { AccountDirectory, Team, UserRow } from '@sluice/accounts';
import { toOrganizationConfig, toTeamConfig } from '@sluice/config';
import { createAccount } from '@sluice/core';
import { termsOf } from './key-terms';
import { Principals, type Owners } from './principals';
import { ToolGrants } from './tool-grants';

function allowed(owners: Owners, tools?: string[]) {
  const organization = createAccount('organization', 'all', 'all', toOrganizationConfig({ tools }));
  const directory = { named: { organization }, declarations: { subscribe: (listener: () => void) => listener() } };
  const grants = new ToolGrants(new Principals(directory as unknown as AccountDirectory).create('id', owners));
  return ['github', 'wiki'].filter((server) => grants.allows(server, 'search'));
}

const keyWith = (settings: object) => createAccount('key', 'k', 'k', termsOf({ name: 'k', ...settings }).policy);
const teamWith = (tools?: string[]) => createAccount('team', 't', 't', toTeamConfig('t', { tools })) as Team;

test("an organization's list applies even if it is the organization's whole policy", () => {
  expect(allowed({ key: keyWith({}) })).toEqual([]);
  expect(allowed({ key: keyWith({}) }, ['wiki/*'])).toEqual(['wiki']);
  expect(allowed({ key: keyWith({ tools: ['*'] }) }, [])).toEqual([]);
});

test('a list that no admin set grants nothing, even if another key has the same list from an admin', () => {
  expect(allowed({ key: keyWith({ tools: ['*'] }) })).toEqual(['github', 'wiki']);
  const key = keyWith({ tools: ['*'], tools_only_limit: true });
  expect(allowed({ key, team: teamWith(['wiki']) })).toEqual(['wiki']);
  expect(allowed({ key, team: teamWith() })).toEqual([]);
});

test('a token has no key, and gets the lists of its user, membership and team', () => {
  const memberships = [{ team: 't', settings: '{"tools":["github/*"]}' }];
  const user = {
    id: 'u',
    email: null,
    settings: '{"tools":["*"]}',
    deleted_at: null,
    memberships,
  } as unknown as UserRow;
  expect(allowed({ user })).toEqual(['github', 'wiki']);
  expect(allowed({ user, team: teamWith() })).toEqual(['github']);
  expect(allowed({ team: teamWith(['wiki/*']) })).toEqual(['wiki']);
});
