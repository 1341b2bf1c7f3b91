/** One step of a clue: the bytes that it accepts, and how often. */
interface Step {
  readonly accepts: RegExp;
  readonly isOptional: boolean;
  readonly repeats: boolean;
}

/** A character or a class, with an optional quantifier. */
const STEP = /(\[(?:\\.|[^\]\\])+\]|\\.|[^[\\])([?*]?)/g;

const BACKSLASH = 0x5c;
/** In UTF-8, a no-break space is these two bytes. */
const [NO_BREAK_LEAD, NO_BREAK_SPACE] = [0xc2, 0xa0];
/** The byte that stands for any other character beyond ASCII in a decoded text. */
const NOT_ASCII = 0x80;

/** The transition table has a row of 256 entries for each state. A state is known by the offset of its row. */
const ROW = 256;

/**
 * Searches for many clues at once, at the cost of one table look-up for each byte. A clue is a pattern made of
 * characters and classes, each of which but the first may be followed by `?` or `*`. Clues come in up to 31 groups, and a search
 * reports the groups that occur as bit flags.
 *
 * Backslashes are ignored, so that a clue is found both in a text and in its JSON, however deeply that is nested. The
 * automaton is deterministic, and its states are built when a text first reaches them.
 */
export class ClueAutomaton {
  /** The steps of all the clues in a row. Each clue is followed by the flag of its group. */
  private readonly steps: (Step | number)[] = [];
  private readonly firstSteps: number[] = [];
  /** For each byte, the second steps of the clues that it begins. */
  private readonly begunBy: (number[] | undefined)[] = [];
  /** For each state, the steps that may come next besides the first steps. The first row is unused, so that zero can mean "not built yet". */
  private readonly states: (readonly number[])[] = [[]];
  private readonly statesByKey = new Map<string, number>();
  /** The groups whose clues end in each state. */
  private readonly flags: number[] = [0];
  /** The next state for each state and byte. It is negated if a clue ends there. */
  private table = new Int32Array(64 * ROW);
  private readonly start: number;

  constructor(groups: readonly (readonly RegExp[])[]) {
    for (const [group, clues] of groups.entries()) {
      for (const { source, flags } of clues) {
        this.firstSteps.push(this.steps.length);
        for (const [, pattern = '', quantifier] of source.matchAll(STEP))
          this.steps.push({
            accepts: new RegExp(pattern, flags),
            isOptional: quantifier !== '',
            repeats: quantifier === '*',
          });
        this.steps.push(1 << group);
      }
    }
    this.start = this.stateOf([]);
  }

  newSearch(): ClueSearch {
    return { state: this.start };
  }

  /**
   * Continues a search through UTF-8 bytes. Returns the groups whose clues end in them. Each look-up has to wait for the
   * one before it, so the two halves are searched side by side, which takes little longer than one of them.
   */
  searchBytes(search: ClueSearch, bytes: Buffer, start: number, end: number): number {
    const half = (end - start) >> 1;
    const middle = end - half;
    let first = search.state;
    let second = this.start;
    let found = 0;
    let at = start;
    for (const stop = start + half; at < stop; at++) {
      const { table } = this;
      const gap = middle - start;
      for (; at < stop; at++) {
        const nextFirst = table[first + (bytes[at] as number)] as number;
        const nextSecond = table[second + (bytes[at + gap] as number)] as number;
        if (nextFirst <= 0 || nextSecond <= 0) break;
        first = nextFirst;
        second = nextSecond;
      }
      if (at === stop) break;
      first = this.follow(first, bytes[at] as number);
      second = this.follow(second, bytes[at + gap] as number);
      found |= this.flagsOf(first) | this.flagsOf(second);
    }
    // The first search goes on into the second half until it is in the state that the second had at the same byte.
    for (let replayed = this.start; at < middle || (at < end && first !== replayed); at++) {
      if (at >= middle) replayed = this.follow(replayed, bytes[at] as number);
      first = this.follow(first, bytes[at] as number);
      found |= this.flagsOf(first);
    }
    search.state = at === end ? first : second;
    return found;
  }

  /** Works as `searchBytes` does, for a decoded text. */
  searchText(search: ClueSearch, text: string): number {
    let { state } = search;
    let found = 0;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      const byte = code < NOT_ASCII || code === NO_BREAK_SPACE ? code : NOT_ASCII;
      const next = this.table[state + byte] as number;
      state = next > 0 ? next : this.follow(state, byte);
      if (next <= 0) found |= this.flagsOf(state);
    }
    search.state = state;
    return found;
  }

  private flagsOf(state: number): number {
    return this.flags[state / ROW] as number;
  }

  /** Returns the next state, and builds the transition if it is new. */
  private follow(state: number, byte: number): number {
    const known = this.table[state + byte] as number;
    if (known !== 0) return Math.abs(known);
    const isIgnored = byte === BACKSLASH || byte === NO_BREAK_LEAD;
    const begun = (this.begunBy[byte] ??= this.advance(this.firstSteps, byte));
    const next = isIgnored
      ? state
      : this.stateOf(begun.concat(this.advance(this.states[state / ROW] as number[], byte)));
    this.table[state + byte] = this.flagsOf(next) === 0 ? next : -next;
    return next;
  }

  /** Returns the steps that follow those of `indexes` which accept the byte. */
  private advance(indexes: readonly number[], byte: number): number[] {
    const reached: number[] = [];
    for (const index of indexes) {
      const step = this.steps[index];
      if (typeof step === 'object' && step.accepts.test(String.fromCharCode(byte)))
        reached.push(index + Number(!step.repeats));
    }
    return reached;
  }

  /** Returns the state in which these steps may come next. */
  private stateOf(reached: readonly number[]): number {
    const all = new Set(reached);
    let flags = 0;
    for (const index of all) {
      const step = this.steps[index] as Step | number;
      if (typeof step === 'number') flags |= step;
      else if (step.isOptional) all.add(index + 1);
    }
    const indexes = [...all].sort((a, b) => a - b);
    const key = indexes.join();
    const known = this.statesByKey.get(key);
    if (known !== undefined) return known;
    const state = this.states.length * ROW;
    this.states.push(indexes);
    this.flags.push(flags);
    this.statesByKey.set(key, state);
    if (state === this.table.length) {
      const table = new Int32Array(2 * state);
      table.set(this.table);
      this.table = table;
    }
    return state;
  }
}

/** The progress of a search through a text that arrives in pieces. */
export interface ClueSearch {
  state: number;
}
