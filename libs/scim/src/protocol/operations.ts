import { isRecord } from '@sluice/config';
import { invalidRequest } from '@sluice/core';
import { attributeOf, withoutSchema, type Fields } from './values';

/** One change to one attribute. Names are in lower case. */
export interface Operation {
  readonly op: 'add' | 'replace' | 'remove';
  readonly attribute: string;
  /** The filter of a path such as `emails[type eq "work"].value`. */
  readonly filter: string | undefined;
  readonly subAttribute: string | undefined;
  readonly value: unknown;
}

const MAX_OPERATIONS = 10_000;
const MAX_PATH_LENGTH = 1000;
const PATH = /^([\w$-]+)(?:\[(.+)\])?(?:\.([\w$-]+))?$/;

/** Returns the operations of a PATCH. An operation with no path becomes one for each attribute of its value. */
export function parsePatch(body: Fields): Operation[] {
  const list = attributeOf(body, 'Operations');
  if (!Array.isArray(list) || list.length > MAX_OPERATIONS)
    throw invalidRequest('invalid_syntax', `"Operations" must be a list of up to ${MAX_OPERATIONS} operations.`);
  return list.flatMap((item): Operation[] => {
    const [name, path, value] = ['op', 'path', 'value'].map((key) => attributeOf(item, key));
    const op = typeof name === 'string' ? name.toLowerCase() : undefined;
    if (op !== 'add' && op !== 'replace' && op !== 'remove')
      throw invalidRequest('invalid_syntax', '"op" must be add, replace or remove.');
    if (path !== undefined && path !== null && path !== '') {
      const operation = typeof path === 'string' ? toOperation(op, path, value) : undefined;
      if (operation === undefined) throw invalidRequest('invalid_path', '"path" is not the path of an attribute.');
      return operation;
    }
    if (op === 'remove') throw invalidRequest('no_target', 'A "remove" needs a "path".');
    if (!isRecord(value)) throw invalidRequest('invalid_value', 'With no "path", "value" must be an object.');
    return operationsOf(value, op);
  });
}

/** Returns the operations that set every attribute of a resource. */
export function operationsOf(resource: Fields, op: Operation['op'] = 'replace'): Operation[] {
  return Object.entries(resource).flatMap(([path, value]) => toOperation(op, path, value) ?? []);
}

/** Returns an empty list for an attribute of a schema extension, since none is stored, and `undefined` for a bad path. */
function toOperation(op: Operation['op'], given: string, value: unknown): Operation[] | undefined {
  const path = withoutSchema(given);
  if (/^urn:/i.test(path)) return [];
  const [, attribute, filter, subAttribute] = (path.length <= MAX_PATH_LENGTH && PATH.exec(path)) || [];
  if (attribute === undefined) return undefined;
  return [{ op, attribute: attribute.toLowerCase(), filter, subAttribute: subAttribute?.toLowerCase(), value }];
}
