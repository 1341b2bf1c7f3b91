import assert from 'node:assert/strict';
import { parseFilter } from '../../../libs/scim/src/protocol/filter';
import { parsePatch } from '../../../libs/scim/src/protocol/operations';
import { MARKS, json, parsed, reshape } from '../input';
import { refusal } from '../outcomes';

const Operations = [
  { op: 'Replace', path: 'emails[type eq "work"].value', value: 'a@example.com' },
  { op: 'add', value: { active: 'False', 'urn:ietf:params:scim:schemas:core:2.0:User:name.givenName': 'A' } },
  { op: 'remove', path: 'members[value eq "1"]' },
];
export const seeds = ['userName eq "a\\"b" and emails[type eq "work"].value eq "c"', json({ Operations })];
export const words = [...MARKS, ' eq ', ' and ', ' or ', '\\u0000', 'urn:'];

const ATTRIBUTES = new Map([
  ['username', 'name'],
  ['emails.value', 'email'],
]);

export function check(data: Buffer) {
  const text = reshape(data).toString();
  try {
    if (parsed(text) === undefined)
      for (const { value } of parseFilter(text, ATTRIBUTES)) assert(!value.includes('\0'), 'PostgreSQL refuses a NUL');
    else for (const { attribute } of parsePatch(parsed(text))) assert.match(attribute, /^[a-z\d_$-]+$/);
  } catch (error) {
    assert.equal(refusal(error).status, 400);
  }
}
