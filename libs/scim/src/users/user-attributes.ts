import { isEmail, isRecord } from '@sluice/config';
import { invalidRequest } from '@sluice/core';
import { parseFilter } from '../protocol/filter';
import { operationsOf, type Operation } from '../protocol/operations';
import { attributeOf, toBoolean, toList, toText } from '../protocol/values';

interface Email {
  readonly value: string;
  readonly type?: string;
  readonly primary?: boolean;
}

/** The attributes that are stored. Every other attribute is accepted and ignored. */
export interface UserAttributes {
  readonly userName?: string;
  readonly externalId?: string;
  readonly displayName?: string;
  readonly name?: { readonly formatted?: string; readonly givenName?: string; readonly familyName?: string };
  readonly emails?: readonly Email[];
  readonly active?: boolean;
}

const TEXTS = ['userName', 'externalId', 'displayName'] as const;
const NAME_PARTS = ['formatted', 'givenName', 'familyName'] as const;
const EMAIL_FILTERS = new Map<string, 'type' | 'value'>([
  ['type', 'type'],
  ['value', 'value'],
]);
const MAX_EMAILS = 20;

export function applyToUser(user: UserAttributes, operation: Operation): UserAttributes {
  const { op, attribute } = operation;
  const value = op === 'remove' ? undefined : operation.value;
  const text = TEXTS.find((name) => name.toLowerCase() === attribute);
  if (text !== undefined) return { ...user, [text]: toText(value, text) };
  // Removing `active` must not bring a leaver back.
  if (attribute === 'active') return value == null ? user : { ...user, active: toBoolean(value, 'active') };
  if (attribute === 'name') return { ...user, name: applyToName(user.name, operation.subAttribute, value) };
  if (attribute !== 'emails') return user;
  const emails = applyToEmails(user.emails ?? [], operation);
  if (emails.length > MAX_EMAILS) throw tooManyEmails();
  return { ...user, emails };
}

/** Returns the address by which a sign-in finds the user: the primary one, the work one, any other, or the user name. */
export function addressOf({ emails = [], userName }: UserAttributes): string | undefined {
  const preferred = [
    ...emails.filter(({ primary }) => primary),
    ...emails.filter(({ type }) => type?.toLowerCase() === 'work'),
  ];
  return [...[...preferred, ...emails].map(({ value }) => value), userName].find((text) => text && isEmail(text));
}

export function displayNameOf({ displayName, name = {} }: UserAttributes): string | undefined {
  return (displayName ?? name.formatted ?? `${name.givenName ?? ''} ${name.familyName ?? ''}`).trim() || undefined;
}

function applyToName(
  name: UserAttributes['name'],
  subAttribute: string | undefined,
  value: unknown,
): UserAttributes['name'] {
  if (subAttribute !== undefined) {
    const part = NAME_PARTS.find((known) => known.toLowerCase() === subAttribute);
    return part === undefined ? name : { ...name, [part]: toText(value, `name.${part}`) };
  }
  if (value == null) return undefined;
  if (!isRecord(value)) throw invalidRequest('invalid_value', '"name" must be an object.');
  return operationsOf(value).reduce((result, part) => applyToName(result, part.attribute, part.value), name);
}

function applyToEmails(emails: readonly Email[], { op, filter, subAttribute, value }: Operation): readonly Email[] {
  if (filter === undefined && subAttribute === undefined) {
    if (toList(value).length > MAX_EMAILS) throw tooManyEmails();
    const given = toList(value).flatMap(toEmail);
    const others = emails.filter((email) => !given.some((other) => other.value === email.value));
    if (op === 'remove') return given.length === 0 ? [] : others;
    return op === 'add' ? [...given, ...others] : given;
  }
  const isPrimaryFilter = /^\s*primary\s+eq\s+"?true"?\s*$/i.test(filter ?? '');
  const conditions = isPrimaryFilter ? [] : parseFilter(filter, EMAIL_FILTERS);
  const matches = (email: Email): boolean =>
    (!isPrimaryFilter || email.primary === true) &&
    conditions.every((condition) => email[condition.attribute]?.toLowerCase() === condition.value.toLowerCase());
  const changed = (email: object): Email[] => {
    if (subAttribute !== undefined) return toEmail({ ...email, [subAttribute]: op === 'remove' ? undefined : value });
    return op === 'remove' ? [] : toEmail({ ...email, ...(toList(value)[0] as object) });
  };
  if (op === 'remove' || emails.some(matches))
    return emails.flatMap((email) => (matches(email) ? changed(email) : email));
  // Microsoft Entra ID sets an address that does not exist yet through a filter.
  const blank = Object.fromEntries(conditions.map((condition) => [condition.attribute, condition.value]));
  return [...emails, ...changed({ ...blank, primary: isPrimaryFilter || undefined })];
}

function toEmail(given: unknown): Email[] {
  const value = toText(isRecord(given) ? attributeOf(given, 'value') : given, 'emails.value');
  const [type, primary] = [toText(attributeOf(given, 'type'), 'emails.type'), attributeOf(given, 'primary')];
  return value === undefined
    ? []
    : [{ value, type, primary: primary == null ? undefined : toBoolean(primary, 'emails.primary') }];
}

function tooManyEmails(): Error {
  return invalidRequest('invalid_value', `A user can have at most ${MAX_EMAILS} addresses.`);
}
