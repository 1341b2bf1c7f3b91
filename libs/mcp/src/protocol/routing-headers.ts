import { header, invalidRequest, type GatewayError, type RequestHeaders } from '@sluice/core';
import type { Json } from './json';
import type { Message } from './message';

const ENCODED = /^=\?base64\?(.*)\?=$/s;
const NAMES_A_TASK = /^tasks\/(?:get|update|cancel)$/;
const PARAMETER = 'mcp-param-';

/** Throws a 400 if a header names another method or thing than the body. Only the stateless revision requires them. */
export function checkRoutingHeaders(headers: RequestHeaders, message: Message, areRequired: boolean): void {
  const inBody = { 'Mcp-Method': message.method, 'Mcp-Name': nameOf(message) };
  for (const [name, expected] of Object.entries(inBody)) {
    const given = header(headers, name.toLowerCase());
    if (given === undefined && areRequired && expected !== undefined) throw mismatch(`The ${name} header is missing.`);
    if (given !== undefined && expected !== undefined && given !== expected && decode(given) !== expected)
      throw mismatch(`The ${name} header disagrees with the body.`);
  }
}

export function mismatch(message: string): GatewayError {
  return invalidRequest('header_mismatch', message);
}

/** Returns the headers that mirror a message of the stateless revision, as alternating names and values. */
export function routingHeaders(message: Message): string[] {
  const name = nameOf(message);
  return ['mcp-method', message.method ?? '', ...(name === undefined ? [] : ['mcp-name', encode(name)])];
}

/** Returns the headers in which the client mirrored a tool's arguments. */
export function givenParameterHeaders(headers: RequestHeaders): string[] {
  return Object.keys(headers).flatMap((name) =>
    name.startsWith(PARAMETER) ? [name, header(headers, name) ?? ''] : [],
  );
}

/** Returns the headers that a tool's schema asks for with `x-mcp-header`. */
export function parameterHeaders(schema: Json | undefined, value: Json | undefined): string[] {
  return [...(schema?.get('properties')?.members ?? [])].flatMap(([property, inner]) => {
    const [name, given] = [inner.get('x-mcp-header')?.string, value?.get(property)];
    if (given?.type === 'object') return parameterHeaders(inner, given);
    if (name === undefined || given === undefined || !/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return [];
    return given.type === 'null' || given.type === 'array'
      ? []
      : [PARAMETER + name.toLowerCase(), encode(given.string ?? given.latin1)];
  });
}

/** The extension for tasks names a task where the core protocol names a tool. */
function nameOf(message: Message): string | undefined {
  return NAMES_A_TASK.test(message.method ?? '') ? message.params?.get('taskId')?.string : message.name;
}

function encode(value: string): string {
  const isPlain = /^(?:[!-~](?:[ -~]*[!-~])?)?$/.test(value) && !ENCODED.test(value);
  return isPlain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}

/** Returns `undefined` unless the value is in canonical base64. */
function decode(value: string): string | undefined {
  const base64 = ENCODED.exec(value)?.[1];
  const bytes = Buffer.from(base64 ?? '', 'base64');
  return bytes.toString('base64') === base64 ? bytes.toString() : undefined;
}
