import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { AccountTransaction, EditHook } from '@sluice/accounts';
import { parseBody } from '@sluice/admin';
import type { AuthenticatedRequest, Principal } from '@sluice/auth';
import { header, invalidRequest } from '@sluice/core';
import { Fields } from '../accounts/fields';

const MAX_IDS = 1000;

/** The authenticated principal, and the person whom it claims to act for. */
export interface Actor {
  readonly principal: Principal;
  readonly changedBy: string | undefined;
}

export const CurrentActor = createParamDecorator((_data: unknown, context: ExecutionContext): Actor => {
  const { principal, headers } = context.switchToHttp().getRequest<AuthenticatedRequest>();
  const claimed = header(headers, 'litellm-changed-by');
  return { principal: principal as Principal, changedBy: claimed ? withoutKeys(claimed).slice(0, 256) : undefined };
});

/** Injects the body of a POST or PATCH request, or else the query. */
export const RequestFields = createParamDecorator((_data: unknown, context: ExecutionContext): Fields => {
  const { method, body, query } = context.switchToHttp().getRequest<AuthenticatedRequest>();
  return new Fields(
    method === 'POST' || method === 'PATCH' ? parseBody(body as Buffer | undefined) : { ...(query as object) },
    refuse,
  );
});

export function refuse(name: string, problem: string): never {
  const param = withoutKeys(name).slice(0, 64);
  throw invalidRequest('invalid_value', `"${param}" ${withoutKeys(problem)}.`, param);
}

export function required(fields: Fields, name: string): string {
  return fields.text(name) ?? refuse(name, 'is required');
}

/** Reads a list of at least one id, without repeats. */
export function requiredList(fields: Fields, name: string): string[] {
  const ids = [...new Set(fields.texts(name) ?? [])];
  if (ids.length === 0 || ids.length > MAX_IDS) refuse(name, `must have 1 to ${MAX_IDS} entries`);
  fields.refuseUnread();
  return ids;
}

/** Reads a query parameter that is a list with commas. */
export function readList(query: Fields, name: string): string[] {
  const value = query.raw(name) ?? '';
  if (typeof value !== 'string') refuse(name, 'is given twice');
  if (/\p{Cc}/u.test(value)) refuse(name, 'must have no control characters');
  return value.split(',').filter((item) => item !== '');
}

/** Returns a hook that names the claimed person in the audit entry, and runs `work` in the edit's transaction. */
export function actingAs<Row>(
  { changedBy }: Actor,
  work: (change: AccountTransaction, id: string, before: Row | undefined) => object | Promise<object> = () => ({}),
): EditHook<Row> {
  return {
    async prepare(change, id, before) {
      change.onBehalfOf = changedBy;
      return work(change, id, before);
    },
  };
}

/** Redacts keys from text that is logged, in case a client put a key in the wrong field. */
export function withoutKeys(text: string): string {
  return text.replace(/\bsk-[^\s"]+/g, 'sk-...');
}
