import { ByteList, malformedResponse } from '@sluice/core';
import type { ParsedResponse } from '../client-request';
import { isCount, parseObject } from '../json/json-value';

/** Reads the response to a token count. Counting is free, so the result has no usage. */
export function readCount(
  body: ByteList,
  countField: string,
  passesThrough: boolean,
  clientField?: string,
): ParsedResponse {
  const count = parseObject(body.join().toString())?.[countField];
  if (!isCount(count)) return { failure: malformedResponse('has no token count') };
  return { body: passesThrough ? body : countBody(count, clientField), usage: undefined };
}

export function countBody(count: number, field = 'input_tokens'): ByteList {
  return ByteList.of(Buffer.from(`{"${field}":${count}}`));
}
