import { malformedResponse } from '@sluice/core';
import { isCount, isObject, objectOf, textOf, type JsonObject } from '../json/json-value';
import { RawJson } from '../json/raw-json';
import type { Reply } from '../neutral/reply';

interface PendingCall {
  readonly id: string;
  name: string;
  arguments: string;
  extra: string | undefined;
  state: 'waiting' | 'open' | 'closed';
}

/**
 * Puts parallel tool calls in sequence. Chat may interleave their fragments, and other dialects cannot. The first call
 * is passed on as it arrives, and each later call as soon as the previous one is complete.
 */
export class ChatCalls {
  private readonly calls: PendingCall[] = [];
  private readonly byIndex = new Map<number, PendingCall>();
  /** The number of calls that have been started in the reply. */
  private started = 0;
  private readonly held: [type: 'reasoning' | 'text' | 'refusal', text: string][] = [];

  constructor(private readonly reply: Reply) {}

  get isEmpty(): boolean {
    return this.calls.length === 0;
  }

  /**
   * Adds a fragment of a call. `position` is given for a non-streaming response, in which every entry is a separate
   * call.
   */
  add(fragment: JsonObject, position: number | undefined): void {
    const called = objectOf(fragment.function);
    const text = isObject(called.arguments) ? JSON.stringify(called.arguments) : textOf(called.arguments);
    const call = this.find(fragment, position ?? fragment.index, textOf(called.name), text);
    const isFirstText = call.arguments === '' && text !== '';
    if (call.state === 'waiting' && call.name !== called.name) call.name += this.reply.hold(textOf(called.name));
    if (isObject(fragment.extra_content)) call.extra = JSON.stringify(fragment.extra_content);
    if (call.state === 'closed') {
      if (text.trim() !== '') throw malformedResponse('continues a tool call that was complete');
      return;
    }
    call.arguments += text;
    if (call.state === 'open') return this.reply.arguments(text);
    this.reply.hold(text);
    const open = this.calls[this.started - 1];
    // A call's name may arrive in pieces, and is complete once its arguments begin.
    const isNext = isFirstText && call.name !== '' && call === this.calls[this.started];
    if (isNext && (open === undefined || RawJson.ofObjectText(open.arguments) !== undefined)) this.startNext();
  }

  /** Buffers output that arrives between calls, so that it does not end the open call. */
  holdUntilFlush(type: 'reasoning' | 'text' | 'refusal', text: string): void {
    this.held.push([type, this.reply.hold(text)]);
  }

  flush(): void {
    while (this.started < this.calls.length) this.startNext();
    for (const [type, text] of this.held.splice(0)) this.reply[type](text);
  }

  /**
   * Finds or creates the call that a fragment belongs to. Some servers give every call the index 0, or no index, so a
   * new id also marks a new call.
   */
  private find(fragment: JsonObject, index: unknown, name: string, text: string): PendingCall {
    const id = textOf(fragment.id);
    const known = isCount(index) ? this.byIndex.get(index) : this.calls.at(-1);
    if (known !== undefined && !beginsAnother(known, id, name, text, isCount(index))) return known;
    const call: PendingCall = { id: this.reply.hold(id), name: '', arguments: '', extra: undefined, state: 'waiting' };
    this.calls.push(call);
    if (isCount(index)) this.byIndex.set(index, call);
    return call;
  }

  private startNext(): void {
    const previous = this.calls[this.started - 1];
    const call = this.calls[this.started++] as PendingCall;
    if (previous !== undefined) previous.state = 'closed';
    call.state = 'open';
    if (call.extra !== undefined) this.reply.addSignature({ kind: 'extra', data: call.extra });
    this.reply.call(call.id, call.name);
    this.reply.arguments(call.arguments);
  }
}

/** Returns true if a fragment starts a new call. Some servers repeat the id and the name in every fragment. */
function beginsAnother(known: PendingCall, id: string, name: string, text: string, hasIndex: boolean): boolean {
  if (name === '' || known.name === '') return false;
  if (hasIndex && id === '' && known.id !== '' && known.arguments === '') return false;
  if (name !== known.name || (id === '' ? !hasIndex : id !== known.id)) return true;
  return text.startsWith('{') && known.arguments.endsWith('}') && RawJson.ofObjectText(known.arguments) !== undefined;
}
