import type { Principal } from '@sluice/auth';
import type { Json } from '../protocol/json';
import type { Message } from '../protocol/message';
import type { Filter } from '../protocol/revisions';
import type { ClientSession } from '../state/client-sessions';
import type { Reply } from '../upstream/reply';
import type { Scope } from '../upstream/scope';
import type { OnMessage, Sending } from '../upstream/server-client';

/** The client of one request, in either kind of revision. */
export interface Client {
  readonly principal: Principal;
  readonly isStateless: boolean;
  /** Absent if a session-based client names no revision. */
  readonly version: string | undefined;
  readonly capabilities: Json;
  readonly info: Json | undefined;
  readonly session: ClientSession | undefined;
}

/** One piece of work that a link does for a client. */
export interface Turn extends Pick<Sending, 'headers' | 'onSend'> {
  readonly scope: Scope;
  /** Sends a message to the client, ahead of the response. */
  readonly emit: OnMessage;
  /** Runs the input guardrails on a response that the link gets from the client in the middle of a request. */
  readonly checkInput?: (response: Message) => Promise<void>;
  /** The `Mcp-Param` headers that the client sent, if they can be passed on as they are. */
  readonly parameterHeaders?: readonly string[];
}

/** Connects one client to one server. It takes and returns messages in the client's revision, whatever the server's. */
export interface Link {
  request(message: Message, turn: Turn): Promise<Reply>;
  /** Emits the server's notifications until the server or the scope ends. Returns false if the server offers none. */
  listen(filter: Filter, turn: Turn): Promise<boolean>;
}
