import { Message } from '../protocol/message';
import { META, STATELESS, type Filter } from '../protocol/revisions';
import { parameterHeaders } from '../protocol/routing-headers';
import type { Reply } from '../upstream/reply';
import type { ServerClient } from '../upstream/server-client';
import type { Client, Link, Turn } from './link';
import { listAll } from './list-all';
import type { ToolSchemas } from './tool-schemas';

/** Relays messages of the stateless revision to a server that speaks it. */
export class StatelessLink implements Link {
  constructor(
    private readonly client: Client,
    private readonly upstream: ServerClient,
    private readonly schemas: ToolSchemas,
  ) {}

  async request(message: Message, turn: Turn): Promise<Reply> {
    const { scope, onSend, emit, headers = [] } = turn;
    const mirrored = turn.parameterHeaders ?? (message.method === 'tools/call' ? await this.mirror(message, turn) : []);
    const sending = {
      scope,
      onSend,
      principal: this.client.principal,
      version: STATELESS,
      headers: [...headers, ...mirrored],
    };
    return this.upstream.send(message, sending, (inner) => inner && emit(inner, ''));
  }

  async listen(filter: Filter, { scope, emit }: Turn): Promise<boolean> {
    const reply = await this.request(this.own('subscriptions/listen', { notifications: filter }), {
      scope,
      emit(message) {
        message?.meta?.set(META.subscriptionId, undefined);
        return message?.method === 'notifications/subscriptions/acknowledged' ? undefined : emit(message, '');
      },
    });
    return reply.status >= 500 || reply.message?.error === undefined;
  }

  /** Adds what the stateless revision wants to know of the client in every request. */
  introduce(message: Message): Message {
    const meta = message.json.object('params').object('_meta');
    meta
      .set(META.version, STATELESS)
      .set(META.capabilities, this.client.capabilities)
      .set(META.clientInfo, this.client.info);
    return message;
  }

  private own(method: string, params: object): Message {
    return this.introduce(Message.request(0, method, params));
  }

  private async mirror(call: Message, { scope }: Turn): Promise<string[]> {
    const { server } = this.upstream;
    const page = (cursor: unknown): Promise<Reply> =>
      this.request(this.own('tools/list', { cursor }), { scope, emit: () => undefined });
    const schemas = await this.schemas.of(server, this.client.principal, () =>
      listAll(server.name, 'tools/list', page),
    );
    return parameterHeaders(schemas.get(call.name ?? ''), call.params?.get('arguments'));
  }
}
