import { Injectable, type ArgumentMetadata, type PipeTransform } from '@nestjs/common';
import { validateSync, type ValidationError } from 'class-validator';
import { NESTED, NESTED_LIST, OPEN_FIELDS, isRecord, suggest } from '@sluice/config';
import { decodeText, invalidRequest, type GatewayError } from '@sluice/core';

type Dto = new () => object;

/**
 * Turns a body or a query into its DTO, or throws a 400 that names the invalid field. Pipes run after the guard, so the
 * body of an unauthenticated request is never parsed.
 */
@Injectable()
export class InputPipe implements PipeTransform {
  transform(value: unknown, { type, metatype, data }: ArgumentMetadata): unknown {
    if (type === 'param') return checkText(data ?? '', value as string);
    if (type === 'custom') return value;
    const dto = metatype as Dto;
    const built = build(
      dto,
      type === 'body' ? parseBody(value as Buffer | undefined) : parseQuery(dto, value as object),
      '',
    );
    const [error] = validateSync(built);
    if (error !== undefined) throw toGatewayError(error, '');
    return built;
  }
}

export function parseBody(bytes: Buffer | undefined): Record<string, unknown> {
  const text = bytes === undefined ? '' : decodeText(bytes);
  if (text === undefined) throw invalidRequest('invalid_json', 'The request body is not valid UTF-8.');
  let parsed: unknown;
  try {
    parsed = text.trim() === '' ? {} : JSON.parse(text);
  } catch {
    throw invalidRequest('invalid_json', 'The request body is not valid JSON.');
  }
  if (isRecord(parsed)) return parsed;
  throw invalidRequest('invalid_json', 'The request body must be a JSON object.');
}

function parseQuery(dto: Dto, query: object): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(query).map(([name, value]: [string, unknown]): [string, unknown] => {
      if (typeof value !== 'string')
        throw invalidRequest('invalid_value', `"${truncated(name)}" is given twice.`, truncated(name));
      const type: unknown = Reflect.getMetadata('design:type', dto.prototype as object, name);
      if (type === Number && /^\d+$/.test(value)) return [name, Number(value)];
      if (type === Boolean && /^(?:true|false)$/.test(value)) return [name, value === 'true'];
      // A time zone's plus sign arrives as a space unless the client percent-encoded it.
      const text = name === 'from' || name === 'to' ? value.replace(/(T\S+) /, '$1+') : value;
      return [name, checkText(name, text)];
    }),
  );
}

/** Rejects unknown fields, so that a misspelt limit or filter is not silently ignored. */
function build(dto: Dto, given: Record<string, unknown>, path: string): object {
  const built = new dto() as Record<string, unknown>;
  const known = Object.keys(built);
  if (Reflect.hasMetadata(OPEN_FIELDS, dto)) {
    // The validator finds a DTO's rules through this property.
    if (Object.hasOwn(given, 'constructor'))
      throw invalidRequest('unknown_field', '"constructor" is not known.', 'constructor');
    for (const [name, value] of Object.entries(given))
      Object.defineProperty(built, name, { value, enumerable: true, writable: true });
    return built;
  }
  for (const [name, value] of Object.entries(given)) {
    const param = path + truncated(name);
    if (!known.includes(name))
      throw invalidRequest('unknown_field', `"${param}" is not known. ${suggest(name, known)}`, param);
    const nested = Reflect.getMetadata(NESTED, built, name) as Dto | undefined;
    if (nested !== undefined && Array.isArray(value))
      throw invalidRequest('invalid_value', `"${param}" must be an object.`, param);
    const item = Reflect.getMetadata(NESTED_LIST, built, name) as Dto | undefined;
    if (item !== undefined && Array.isArray(value) && value.every(isRecord))
      built[name] = value.map((fields, i) => build(item, fields, `${param}.${i}.`));
    else built[name] = nested !== undefined && isRecord(value) ? build(nested, value, `${param}.`) : value;
  }
  return built;
}

function toGatewayError({ property, value, constraints = {}, children }: ValidationError, path: string): GatewayError {
  const param = path + property;
  const [what] = Object.values(constraints);
  if (what === undefined && children?.[0] !== undefined) return toGatewayError(children[0], `${param}.`);
  if (value === undefined) return invalidRequest('missing_field', `"${param}" is required: ${what}.`, param);
  return invalidRequest('invalid_value', `"${param}" must be ${what}.`, param);
}

function checkText(name: string, text: string): string {
  if (!text.includes('\0')) return text;
  throw invalidRequest('invalid_value', `"${truncated(name)}" holds a NUL character.`, truncated(name));
}

function truncated(name: string): string {
  return name.slice(0, 64);
}
