import type { FinishedResponse } from '@sluice/dialects';
import type { RecordStore } from '@sluice/memory';
import { historyTooLong } from './history-limits';

/** The most responses in one chain. */
const MAX_TURNS = 1000;

/** The number of earlier responses that a turn lists, so that a chain is read in batches. */
const LISTED_ANCESTORS = 32;

interface TurnHeader {
  readonly id: string;
  /** The ids of the nearest earlier responses, the latest first. */
  readonly ancestors: readonly string[];
  readonly inputKey: string;
  /** The id of the target that generated the response. */
  readonly target: string | undefined;
  /** The provider that has stored the response too, if any. */
  readonly holder: string | undefined;
  readonly writtenAt: number;
}

/** One response and what its request added to the conversation. Earlier turns are only referred to. */
export type Turn = TurnHeader & Pick<FinishedResponse, 'output' | 'rest'>;

export interface Chain {
  readonly last: Turn;
  /** The JSON of every item before the last turn's output, joined by commas. */
  readonly input: string;
}

/** Reads and writes one tenant's chains of responses. */
export class Turns {
  constructor(private readonly store: RecordStore) {}

  /** Stores a request's own items before its response has an id. Returns false if they are too large. */
  async writeInput(key: string, items: string): Promise<boolean> {
    if (Buffer.byteLength(items) > this.store.maxSize) return false;
    await this.store.write(key, items);
    return true;
  }

  write(turn: Omit<Turn, 'writtenAt'>): Promise<void> {
    const ancestors = turn.ancestors.slice(0, LISTED_ANCESTORS);
    return this.store.write(turnKey(turn.id), textOf({ ...turn, ancestors, writtenAt: Date.now() }));
  }

  async find(id: string): Promise<Turn | undefined> {
    return (await this.findAll([id]))[0];
  }

  /** Returns true if the turn can be read now. */
  async has(id: string): Promise<boolean> {
    const turn = await this.find(id).catch(() => undefined);
    return turn !== undefined && (await this.store.read([turn.inputKey]).catch(() => []))[0] !== undefined;
  }

  deleteInput(key: string): Promise<void> {
    return this.store.delete([key]);
  }

  delete({ id, inputKey }: Turn): Promise<void> {
    return this.store.delete([turnKey(id), inputKey]);
  }

  /**
   * Returns the conversation up to a response, or nothing if any part of it is gone. `take` is told the size of each
   * batch that has been read, and may throw.
   */
  async chain(id: string, take: (bytes: number) => void): Promise<Chain | undefined> {
    const latestFirst: string[] = [];
    let last: Turn | undefined;
    for (let ids: readonly string[] = [id]; ids.length > 0;) {
      if (latestFirst.length / 2 + ids.length > MAX_TURNS) throw historyTooLong(`${MAX_TURNS} responses`);
      const turns = await this.findAll(ids);
      if (!turns.every((turn) => turn !== undefined)) return undefined;
      const inputs = await this.store.read(turns.map(({ inputKey }) => inputKey));
      if (!inputs.every((input) => input !== undefined)) return undefined;
      const texts = turns.flatMap(({ output }, i) => [output, inputs[i] as string]);
      take(texts.reduce((bytes, text) => bytes + Buffer.byteLength(text), 0));
      latestFirst.push(...texts);
      await Promise.all(turns.map((turn, i) => this.renew(turn, inputs[i] as string)));
      last ??= turns[0];
      ids = (turns.at(-1) as Turn).ancestors;
    }
    return last && { last, input: latestFirst.slice(1).filter(Boolean).reverse().join() };
  }

  /** Keeps the start of a conversation from expiring. Only what is still stored is replaced, so a deletion stands. */
  private async renew(turn: Turn, input: string): Promise<void> {
    if (Date.now() - turn.writtenAt < (this.store.renewAfterMs ?? Infinity)) return;
    if (await this.store.replace(turn.inputKey, input, input))
      await this.store.replace(turnKey(turn.id), textOf(turn), textOf({ ...turn, writtenAt: Date.now() }));
  }

  private async findAll(ids: readonly string[]): Promise<(Turn | undefined)[]> {
    return (await this.store.read(ids.map(turnKey))).map((text) => {
      if (text === undefined) return undefined;
      const [head, output, rest] = text.split('\n') as [string, string, string];
      return { ...(JSON.parse(head) as TurnHeader), output, rest };
    });
  }
}

function textOf({ output, rest, ...header }: Turn): string {
  return `${JSON.stringify(header)}\n${output}\n${rest}`;
}

function turnKey(id: string): string {
  return `turn ${id}`;
}
