import type { GuardrailConfig, GuardrailOf, GuardrailStage } from '@sluice/catalog';
import { ByteList, invalidRequest, type GatewayError, type RequestRecord } from '@sluice/core';
import {
  SCAN_LIMIT,
  isHeavy,
  emptyTokenList,
  findResponseTexts,
  findTexts,
  type LongValues,
  type RunJob,
  type TextLocation,
} from '@sluice/dialects';
import { BodyText, joinInSteps } from './body-text';
import { builtInClues, clueFlags } from './detectors/clues';
import type { Detector } from './detectors/detector';
import { patternDetectors } from './detectors/patterns';
import { PERSONAL_DATA } from './detectors/personal-data';
import { SECRETS } from './detectors/secrets';
import { Findings } from './findings';
import { askModeration } from './external/moderation';
import { ExternalGuardrailError, type Moderate, type Submission } from './external/external-guardrail';
import { askWebhook } from './external/webhook';
import { Redactor, type Rule } from './redactor';
import { TimeSlicer } from './time-slicer';

/** What guardrails need from the current call. */
export interface GuardrailContext {
  readonly record: RequestRecord;
  readonly moderate: Moderate;
  /** Returns the error with which the call was aborted, if any. */
  aborted(): GatewayError | undefined;
  /** Waits for external work. Rejects if the call is aborted meanwhile. */
  wait<T>(work: Promise<T>): Promise<T>;
  readonly runJob: RunJob;
  /** Reserves memory for reading a body. Throws a 503 if the gateway has too little. */
  takeMemory(bytes: number): void;
  /** Releases all the memory that `takeMemory` reserved. */
  dropMemory(): void;
}

export interface TextAtPath {
  readonly path: string;
  text: string;
}

type ExternalGuardrail = GuardrailOf<'webhook' | 'moderation'>;

/**
 * The number of characters to scan between two chances to yield to the event loop. Operators' patterns take many times
 * longer per character.
 */
const SLICE = 8192;
const PATTERN_SLICE = 512;

/** A body's texts are decoded, in up to two bytes a character, and each may be copied once more when it is changed. */
const MEMORY_PER_BYTE = 4;
/** The memory of the objects that describe one text, however short it is. */
const MEMORY_PER_TEXT = 300;

/** Runs the guardrails on one request's input or output, in order: first the built-in ones, then the external ones. */
export class GuardrailScanner {
  readonly findings: Findings;
  readonly external: readonly ExternalGuardrail[];
  /** True if any of the guardrails blocks or redacts. */
  readonly enforces: boolean;
  private readonly rules: readonly Rule[];
  /** The longest text that a redactor may be given at once. */
  readonly slice: number;
  /** The flags of the clues without which no guardrail acts on a text. Absent if some guardrail needs every text. */
  private readonly clues: number | undefined;
  /** The length of the shortest text that any rule can match. */
  private readonly shortest: number;

  constructor(
    readonly guardrails: readonly GuardrailConfig[],
    private readonly on: GuardrailStage,
    readonly context: GuardrailContext,
  ) {
    const findings = (this.findings = new Findings(context.record, on));
    this.rules = guardrails.flatMap((guardrail) =>
      detectorsOf(guardrail).map((detector) => ({
        detector,
        clues: clueFlags(detector),
        redacts: guardrail.action === 'redact',
        found: () => findings.found(guardrail, guardrail.action, [detector.kind]),
      })),
    );
    this.external = guardrails.filter((guardrail) => 'onFailure' in guardrail);
    this.enforces = guardrails.some(({ action, type }) => action !== 'record' && type !== 'system-prompt');
    this.slice = guardrails.some(({ type }) => type === 'pattern') ? PATTERN_SLICE : SLICE;
    this.clues = guardrails.every(({ type }) => type === 'pii' || type === 'secrets' || type === 'system-prompt')
      ? this.rules.reduce((flags, { clues }) => flags | clues, 0)
      : undefined;
    this.shortest = Math.min(...this.rules.map(({ detector }) => detector.shortest));
  }

  /**
   * Returns the redacted body, or `undefined` if nothing changes. This method and those below reject if a guardrail
   * blocks.
   */
  async json(body: ByteList, slicer = new TimeSlicer(), given?: LongValues): Promise<ByteList | undefined> {
    // Without these, skipping one long value would be a single step.
    const known = given ?? (isHeavy(body, SCAN_LIMIT) ? await this.context.runJob('findLongValues', body) : undefined);
    const bytes = await joinInSteps(body, slicer);
    try {
      this.context.takeMemory(bytes.length * MEMORY_PER_BYTE);
      return await this.readJson(bytes, slicer, known);
    } finally {
      this.context.dropMemory();
    }
  }

  private async readJson(
    bytes: Buffer,
    slicer: TimeSlicer,
    known: LongValues | undefined,
  ): Promise<ByteList | undefined> {
    const pause = (found: readonly TextLocation[]): Promise<void> | undefined => {
      this.context.takeMemory(found.reduce((sum, { path }) => sum + MEMORY_PER_TEXT + 2 * path.length, 0));
      return this.pause(slicer);
    };
    const locations = await (this.on === 'input'
      ? findTexts(bytes, pause, known)
      : findResponseTexts(bytes, pause, known));
    if (locations === undefined) return this.handleTooManyTexts();
    const texts: BodyText[] = [];
    for (const [i, location] of locations.entries()) {
      if (i % 64 === 63 || location.end - location.start > SLICE) await this.pause(slicer);
      if (location.kind === 'tokens' || (await this.isRuledOut(bytes, location, slicer))) continue;
      const text = BodyText.read(bytes, location, slicer);
      texts.push(text instanceof Promise ? await text : text);
    }
    await this.texts(texts, slicer);
    return texts.some(({ isChanged }) => isChanged) ? rewrite(bytes, locations, texts, slicer) : undefined;
  }

  /** Returns true if a text's bytes show that no guardrail would act on it, so that it need not be decoded. */
  private async isRuledOut(bytes: Buffer, { kind, start, end }: TextLocation, slicer: TimeSlicer): Promise<boolean> {
    if (this.clues === undefined || kind !== 'string') return false;
    const automaton = builtInClues();
    const search = automaton.newSearch();
    for (let at = start; at < end; at += SLICE) {
      if ((automaton.searchBytes(search, bytes, at, Math.min(at + SLICE, end)) & this.clues) !== 0) return false;
      const pause = this.pause(slicer);
      if (pause !== undefined) await pause;
    }
    return true;
  }

  /** Redacts the texts in place. */
  async texts(texts: readonly TextAtPath[], slicer = new TimeSlicer()): Promise<void> {
    this.checkLength(texts);
    for (const item of texts) {
      if (item.text.length >= this.shortest) item.text = await this.feed(this.redactor(), item.text, true, slicer);
    }
    await this.runExternal(texts);
  }

  redactor(): Redactor {
    return new Redactor(this.rules);
  }

  async feed(redactor: Redactor, text: string, isFinal: boolean, slicer: TimeSlicer): Promise<string> {
    let result = '';
    // While nothing has changed, the result is the first `same` characters of `text`, and no copy is built.
    let same: number | undefined = 0;
    for (let at = 0; ; at += this.slice) {
      const isLast = at + this.slice >= text.length;
      const ready = redactor.push(text.slice(at, at + this.slice), isFinal && isLast);
      if (same === undefined) result += ready;
      else if (text.slice(same, same + ready.length) === ready) same += ready.length;
      else [result, same] = [text.slice(0, same) + ready, undefined];
      const pause = this.pause(slicer);
      if (pause !== undefined) await pause;
      if (isLast) return same === undefined ? result : text.slice(0, same);
    }
  }

  async runExternal(all: readonly TextAtPath[]): Promise<void> {
    for (const guardrail of this.external) {
      const texts = all.filter(({ text }) => text.trim() !== '');
      if (texts.length > 0) await this.ask(guardrail, texts);
    }
  }

  /** Works as `slicer.pause` does, and rejects if the call has been aborted meanwhile. */
  private pause(slicer: TimeSlicer): Promise<void> | undefined {
    return slicer.pause()?.then(() => {
      const aborted = this.context.aborted();
      if (aborted !== undefined) throw aborted;
    });
  }

  private async ask(guardrail: ExternalGuardrail, texts: readonly TextAtPath[]): Promise<void> {
    const { context, findings, on } = this;
    const shown = texts.map(({ path, text }) => ({ path, text: withoutNeedlessEscapes(text) }));
    const submission: Submission = { on, texts: shown, request: context.record };
    const unwanted = new AbortController();
    const asked =
      guardrail.type === 'webhook'
        ? askWebhook(guardrail, submission, unwanted)
        : askModeration(guardrail, submission, context.moderate);
    const verdict = await context.wait(asked).catch((error: unknown) => {
      if (error instanceof ExternalGuardrailError) return findings.failed(guardrail, error);
      unwanted.abort();
      throw error;
    });
    if (!verdict || verdict.categories.length === 0) return;
    // A guardrail that should redact but supplies no replacement has to block the text instead.
    const action = guardrail.action === 'redact' && verdict.texts === undefined ? 'block' : guardrail.action;
    findings.found(guardrail, action, verdict.categories);
    for (const [i, text] of (action === 'redact' ? (verdict.texts ?? []) : []).entries())
      if (text !== shown[i]?.text) (texts[i] as TextAtPath).text = text;
  }

  /** Handles a body with too many texts. The body passes only if no guardrail blocks or redacts. */
  private handleTooManyTexts(): undefined {
    const readers = this.guardrails.filter(({ type }) => type !== 'system-prompt');
    for (const { name } of readers) this.findings.note(name, 'failed', 'too_many_texts');
    if (!this.enforces) return undefined;
    throw invalidRequest(
      'guardrail_cannot_check',
      `A guardrail applies, and the ${this.on} has too many texts to check.`,
    );
  }

  private checkLength(texts: readonly TextAtPath[]): void {
    for (const guardrail of this.guardrails) {
      if (guardrail.type !== 'length') continue;
      const length = texts.reduce((sum, { text }) => sum + text.length, 0);
      if (length > guardrail.maxCharacters)
        this.findings.found(guardrail, guardrail.action, [`over_${guardrail.maxCharacters}_characters`]);
    }
  }
}

/**
 * Builds the redacted body. `texts` holds the locations that were decoded, in order. Token lists are emptied, because
 * they would reveal the redacted text.
 */
async function rewrite(
  bytes: Buffer,
  locations: TextLocation[],
  texts: BodyText[],
  slicer: TimeSlicer,
): Promise<ByteList> {
  const body = new ByteList();
  let [at, next] = [0, 0];
  for (const location of locations) {
    const text = texts[next]?.location === location ? texts[next++] : undefined;
    if (location.kind !== 'tokens' && !text?.isChanged) continue;
    body.push(bytes.subarray(at, location.start));
    if (text === undefined) body.push(Buffer.from(emptyTokenList(bytes, location)));
    else await text.write(body, slicer);
    at = location.end;
  }
  body.push(bytes.subarray(at));
  return body;
}

function detectorsOf(guardrail: GuardrailConfig): readonly Detector[] {
  if (guardrail.type === 'pii')
    return PERSONAL_DATA.filter(({ kind }) => guardrail.kinds.some((wanted) => wanted === kind));
  if (guardrail.type === 'pattern') return patternDetectors(guardrail);
  return guardrail.type === 'secrets' ? SECRETS : [];
}

/** Decodes unnecessary escapes in a text that is JSON, so that an external guardrail sees the real characters. */
function withoutNeedlessEscapes(text: string): string {
  if (!/^\s*[[{]/.test(text)) return text;
  return text.replace(/(?:\\u[\da-fA-F]{4}){1,1024}|\\./g, (escape) =>
    escape.length > 2 || escape === '\\/' ? JSON.stringify(JSON.parse(`"${escape}"`)).slice(1, -1) : escape,
  );
}
