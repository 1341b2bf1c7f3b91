import { ByteList, invalidRequest } from '@sluice/core';
import type { Field } from '../../json/json-fields';
import type { ClientEvent } from './client-event';
import type { TurnOutput } from './server-events';

/** A conversation up to the end of a response that nobody has stored, as its connection keeps it. */
export interface KeptTurn {
  readonly id: string;
  /** The stored response that the conversation began from, if any. */
  readonly storedId: string | undefined;
  /** True if the turn had a `conversation`, whose items are not kept here. */
  readonly needsConversation: boolean;
  /** The items since then, as JSON with commas between them. */
  readonly items: ByteList;
  readonly callIds: ReadonlySet<string>;
}

const REWRITTEN = new Set(['type', 'generate', 'stream', 'stream_id']);
const COMMA = Buffer.from(',');

/** A `response.create` event, which may continue the turn that its connection has kept. */
export class SocketTurn {
  /** The kept turn, if this one continues it. */
  readonly previous: KeptTurn | undefined;

  constructor(
    private readonly message: ByteList,
    readonly event: ClientEvent,
    kept: KeptTurn | undefined,
  ) {
    const continues = kept !== undefined && kept.id === event.previousId;
    this.previous = continues && (this.hasConversation || !kept.needsConversation) ? kept : undefined;
  }

  private get hasConversation(): boolean {
    return this.event.fields.some(({ name, type }) => name === 'conversation' && type !== 'null');
  }

  /** True if no provider or store will know the response, so that only the connection can continue it. */
  get needsKeeping(): boolean {
    return !this.event.isStored || !this.event.generates;
  }

  /** Returns the turn as the body of a streamed HTTP request. It shares the bytes of the message and of the kept turn. */
  body(): ByteList {
    const { previous, message } = this;
    const body = ByteList.of(Buffer.from('{"stream":true'));
    for (const { name, start, end } of this.event.fields) {
      if (REWRITTEN.has(name) || (previous && (name === 'input' || name === 'previous_response_id'))) continue;
      body.push(COMMA);
      body.pushRange(message, start, end);
    }
    if (previous !== undefined) {
      this.checkResults(previous);
      const stored = previous.storedId && `,"previous_response_id":${JSON.stringify(previous.storedId)}`;
      body.push(Buffer.from(`${stored ?? ''},"input":[`));
      for (const piece of joined(previous.items, this.input()).pieces) body.push(piece);
      body.push(Buffer.from(']'));
    }
    body.push(Buffer.from('}'));
    return body;
  }

  /** Returns the conversation with this turn's input added. It has no id until `withOutput` has added the response. */
  conversation(): KeptTurn {
    const { previous, event } = this;
    const start = previous ?? { storedId: event.previousId, items: new ByteList(), callIds: new Set() };
    return withOutput(
      { ...start, needsConversation: this.hasConversation },
      { id: '', items: this.input(), callIds: event.callIds },
    );
  }

  /** OpenAI refuses a continuation that answers a call which was never made, where a translation would repair it. */
  private checkResults({ storedId, callIds }: KeptTurn): void {
    const ownIds = new Set(this.event.callIds);
    const unknown = this.event.resultIds.find((id) => !callIds.has(id) && !ownIds.has(id));
    if (unknown === undefined || storedId !== undefined) return;
    const message = `The conversation has no tool call with the id ${JSON.stringify(unknown.slice(0, 80))}.`;
    throw invalidRequest('invalid_value', message, 'input');
  }

  private input(): ByteList {
    const items = new ByteList();
    if (!this.event.hasInput) return items;
    const { type, valueStart, end } = this.event.fields.find(({ name }) => name === 'input') as Field;
    if (type === 'array') items.pushRange(this.message, valueStart + 1, end - 1);
    else {
      items.push(Buffer.from('{"type":"message","role":"user","content":'));
      items.pushRange(this.message, valueStart, end);
      items.push(Buffer.from('}'));
    }
    return items;
  }
}

export function withOutput(kept: Omit<KeptTurn, 'id'>, { id, items, callIds }: TurnOutput): KeptTurn {
  // The copy keeps neither the rest of a message nor a slab of Node's pool alive.
  const copy = Buffer.allocUnsafeSlow(items.length);
  items.pieces.reduce((at, piece) => at + piece.copy(copy, at), 0);
  return {
    id,
    storedId: kept.storedId,
    needsConversation: kept.needsConversation,
    items: joined(kept.items, ByteList.of(copy)),
    callIds: new Set([...kept.callIds, ...callIds]),
  };
}

function joined(first: ByteList, second: ByteList): ByteList {
  const list = new ByteList();
  list.pushRange(first, 0, first.length);
  if (first.length > 0 && second.length > 0) list.push(COMMA);
  list.pushRange(second, 0, second.length);
  return list;
}
