import { hash } from 'node:crypto';
import type { ModelRules } from '@sluice/core';

/**
 * An id that every dialect accepts. Chat allows 40 characters, and Anthropic and Bedrock allow only these characters.
 */
export const PORTABLE_ID = /^[\w-]{1,40}$/;

const VALID: Readonly<Record<ModelRules['callIds'], RegExp>> = {
  any: PORTABLE_ID,
  portable: PORTABLE_ID,
  'nine-characters': /^[A-Za-z\d]{9}$/,
};

/** Rewrites the tool-call ids of one conversation so that they are valid and unique. An id depends only on those before it. */
export class CallIds {
  private readonly used = new Set<string>();
  /**
   * The rewritten ids that await a result. Some servers number each response's calls from zero, so one id can have
   * several.
   */
  private readonly awaited = new Map<string, { turn: number; ids: string[]; next: number }>();

  constructor(private readonly style: ModelRules['callIds']) {}

  /** A call in a later `turn` takes over its id from an earlier call that never got a result. */
  forCall(id: string, turn: number): string {
    const usable = VALID[this.style].test(id) && !this.used.has(id);
    const given = usable ? id : this.derive(`${this.used.size} ${id}`);
    this.used.add(given);
    const waiting = this.awaited.get(id);
    if (waiting?.turn === turn) waiting.ids.push(given);
    else this.awaited.set(id, { turn, ids: [given], next: 0 });
    return given;
  }

  /** Returns the rewritten id for a result, or `undefined` if no call awaits that result. */
  forResult(id: string): string | undefined {
    const waiting = this.awaited.get(id);
    return waiting?.ids[waiting.next++];
  }

  private derive(seed: string): string {
    const digest = hash('sha256', seed);
    return this.style === 'nine-characters' ? digest.slice(0, 9) : `call_${digest.slice(0, 24)}`;
  }
}
