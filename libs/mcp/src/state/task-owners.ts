import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import type { McpServerConfig } from '@sluice/catalog';
import { invalidRequest } from '@sluice/core';
import type { Json } from '../protocol/json';
import type { Message } from '../protocol/message';
import { ownerOf } from './client-sessions';
import { SharedState } from './shared-state';

const MAX_AGE_MS = 60_000;
const MAX_SUBSCRIPTIONS = 100;

/** Remembers who started each task, since a server that sees only the gateway's credential cannot tell callers apart. */
@Injectable()
export class TaskOwners {
  constructor(private readonly shared: SharedState) {}

  /** Takes the result of a call, and returns a promise only if that has started a task. */
  note(principal: Principal, server: McpServerConfig, result: Json | undefined): Promise<unknown> | undefined {
    const id = result?.get('taskId') ?? result?.get('task')?.get('taskId');
    return id && this.shared.update(keyOf(principal, server, id), () => true);
  }

  /** Replaces the ids of other callers' tasks with made-up ones, so that the server responds as to any missing task. */
  async confine(principal: Principal, server: McpServerConfig, { method, params }: Message): Promise<void> {
    const confined = async (id: Json): Promise<Json | string> => {
      const key = keyOf(principal, server, id);
      return (this.shared.cached(key, MAX_AGE_MS) ?? (await this.shared.get(key, 0))) ? id : randomUUID();
    };
    const id = method?.startsWith('tasks/') ? params?.get('taskId') : undefined;
    if (id !== undefined) params?.set('taskId', await confined(id));
    const filter = method === 'subscriptions/listen' ? params?.get('notifications') : undefined;
    const ids = filter?.get('taskIds')?.items;
    if (ids === undefined) return;
    if (ids.length > MAX_SUBSCRIPTIONS)
      throw invalidRequest('invalid_params', `A stream may follow up to ${MAX_SUBSCRIPTIONS} tasks.`);
    filter?.set('taskIds', await Promise.all(ids.map(confined)));
  }
}

function keyOf(principal: Principal, { name, url }: McpServerConfig, id: Json): string {
  return JSON.stringify(['task', name, url, ownerOf(principal), id.string ?? id.latin1]);
}
