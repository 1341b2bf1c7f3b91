import type { GuardrailConfig, GuardrailOf, Side } from '@sluice/config';
import { ByteList, invalidRequest, type GatewayError, type RequestRecord } from '@sluice/core';
import { emptied, findAnswerTexts, findTexts, type TextPlace } from '@sluice/dialects';
import { BodyText } from './body-text';
import type { Detector } from './detectors/detector';
import { patternDetectors } from './detectors/patterns';
import { PERSONAL_DATA } from './detectors/personal-data';
import { SECRETS } from './detectors/secrets';
import { Findings } from './findings';
import { askModeration } from './outside/moderation';
import { CheckFailure, type Moderate, type Submission } from './outside/outside-check';
import { askWebhook } from './outside/webhook';
import { Redactor, type Rule } from './redactor';
import { Turns } from './turns';

/** What guardrails need from the request that they serve. */
export interface GuardContext {
  readonly record: RequestRecord;
  readonly moderate: Moderate;
  /** Why the request has been given up, if it has. */
  aborted(): GatewayError | undefined;
  /** For work that is not the gateway's own. Rejects if the request is given up meanwhile. */
  wait<T>(work: Promise<T>): Promise<T>;
  /** Counts memory that reading a body is about to take. Throws a 503 if the gateway has no room for it. */
  takeMemory(bytes: number): void;
  /** Gives back all that `takeMemory` counted. */
  dropMemory(): void;
}

export interface PlacedText {
  readonly path: string;
  text: string;
}

type Outside = GuardrailOf<'webhook' | 'moderation'>;

/** Characters between two chances to pause. Operators' patterns take many times longer over each. */
const SLICE = 8192;
const PATTERN_SLICE = 512;

/** A body's texts are decoded, in up to two bytes a character, and each may be copied once more when it is changed. */
const MEMORY_PER_BYTE = 4;
/** The objects that describe one text, however short it is. */
const MEMORY_PER_TEXT = 300;

/** The guardrails on one side of one request, in their order: first the gateway's own, then those that ask outside. */
export class Screen {
  readonly findings: Findings;
  readonly outside: readonly Outside[];
  /** Some guardrail here does more than record. */
  readonly enforces: boolean;
  private readonly rules: readonly Rule[];
  private readonly slice: number;
  /** No rule can match a shorter text. */
  private readonly shortest: number;

  constructor(
    readonly guardrails: readonly GuardrailConfig[],
    private readonly on: Side,
    private readonly context: GuardContext,
  ) {
    const findings = (this.findings = new Findings(context.record, on));
    this.rules = guardrails.flatMap((guardrail) =>
      detectorsOf(guardrail).map((detector) => ({
        detector,
        redacts: guardrail.action === 'redact',
        found: () => findings.found(guardrail, guardrail.action, [detector.kind]),
      })),
    );
    this.outside = guardrails.filter((guardrail) => 'onFailure' in guardrail);
    this.enforces = guardrails.some(({ action, type }) => action !== 'record' && type !== 'system-prompt');
    this.slice = guardrails.some(({ type }) => type === 'pattern') ? PATTERN_SLICE : SLICE;
    this.shortest = Math.min(...this.rules.map(({ detector }) => detector.shortest));
  }

  /** Gives `undefined` if nothing in the body has to change. Like all that follow, it rejects if a guardrail blocks. */
  async json(bytes: Buffer, turns = new Turns()): Promise<ByteList | undefined> {
    try {
      this.context.takeMemory(bytes.length * MEMORY_PER_BYTE);
      return await this.readJson(bytes, turns);
    } finally {
      this.context.dropMemory();
    }
  }

  private async readJson(bytes: Buffer, turns: Turns): Promise<ByteList | undefined> {
    const pause = (found: readonly TextPlace[]): Promise<void> | undefined => {
      this.context.takeMemory(found.reduce((sum, { path }) => sum + MEMORY_PER_TEXT + 2 * path.length, 0));
      return turns.pause();
    };
    const places = await (this.on === 'input' ? findTexts(bytes, pause) : findAnswerTexts(bytes, pause));
    if (places === undefined) return this.giveUp();
    const texts: BodyText[] = [];
    for (const place of places) {
      if (place.kind === 'tokens') continue;
      const text = BodyText.read(bytes, place, turns);
      texts.push(text instanceof Promise ? await text : text);
      if (texts.length % 64 === 0 || place.end - place.start > SLICE) await turns.pause();
    }
    await this.texts(texts, turns);
    return texts.some(({ isChanged }) => isChanged) ? rewrite(bytes, places, texts, turns) : undefined;
  }

  /** Changes them in place. */
  async texts(texts: readonly PlacedText[], turns = new Turns()): Promise<void> {
    this.checkLength(texts);
    for (const item of texts) {
      if (item.text.length >= this.shortest) item.text = await this.feed(this.redactor(), item.text, true, turns);
    }
    await this.askOutside(texts);
  }

  redactor(): Redactor {
    return new Redactor(this.rules);
  }

  async feed(redactor: Redactor, text: string, isFinal: boolean, turns: Turns): Promise<string> {
    let result = '';
    // While nothing has changed, the result is the first so many characters of `text`, and is not built.
    let same: number | undefined = 0;
    for (let at = 0; ; at += this.slice) {
      const isLast = at + this.slice >= text.length;
      const ready = redactor.push(text.slice(at, at + this.slice), isFinal && isLast);
      if (same === undefined) result += ready;
      else if (text.slice(same, same + ready.length) === ready) same += ready.length;
      else [result, same] = [text.slice(0, same) + ready, undefined];
      const pause = turns.pause();
      if (pause !== undefined) await pause;
      const aborted = pause && this.context.aborted();
      if (aborted !== undefined) throw aborted;
      if (isLast) return same === undefined ? result : text.slice(0, same);
    }
  }

  async askOutside(all: readonly PlacedText[]): Promise<void> {
    for (const guardrail of this.outside) {
      const texts = all.filter(({ text }) => text.trim() !== '');
      if (texts.length > 0) await this.ask(guardrail, texts);
    }
  }

  private async ask(guardrail: Outside, texts: readonly PlacedText[]): Promise<void> {
    const { context, findings, on } = this;
    const shown = texts.map(({ path, text }) => ({ path, text: withoutNeedlessEscapes(text) }));
    const submission: Submission = { on, texts: shown, request: context.record };
    const unwanted = new AbortController();
    const asked =
      guardrail.type === 'webhook'
        ? askWebhook(guardrail, submission, unwanted)
        : askModeration(guardrail, submission, context.moderate);
    const verdict = await context.wait(asked).catch((error: unknown) => {
      if (error instanceof CheckFailure) return findings.failed(guardrail, error);
      unwanted.abort();
      throw error;
    });
    if (!verdict || verdict.categories.length === 0) return;
    // With nothing to put in its place, the text cannot be sent.
    const action = guardrail.action === 'redact' && verdict.texts === undefined ? 'block' : guardrail.action;
    findings.found(guardrail, action, verdict.categories);
    for (const [i, text] of (action === 'redact' ? (verdict.texts ?? []) : []).entries())
      if (text !== shown[i]?.text) (texts[i] as PlacedText).text = text;
  }

  /** For a body with too many texts. Only guardrails that would let everything through anyway let it through. */
  private giveUp(): undefined {
    const readers = this.guardrails.filter(({ type }) => type !== 'system-prompt');
    for (const { name } of readers) this.findings.note(name, 'failed', 'too_many_texts');
    if (!this.enforces) return undefined;
    throw invalidRequest(
      'guardrail_cannot_check',
      `A guardrail applies, and the ${this.on} has too many texts to check.`,
    );
  }

  private checkLength(texts: readonly PlacedText[]): void {
    for (const guardrail of this.guardrails) {
      if (guardrail.type !== 'length') continue;
      const length = texts.reduce((sum, { text }) => sum + text.length, 0);
      if (length > guardrail.maxCharacters)
        this.findings.found(guardrail, guardrail.action, [`over_${guardrail.maxCharacters}_characters`]);
    }
  }
}

/** `texts` has one for each place, but for the lists of tokens. Those would give away what was taken out. */
async function rewrite(bytes: Buffer, places: TextPlace[], texts: BodyText[], turns: Turns): Promise<ByteList> {
  const body = new ByteList();
  let [at, next] = [0, 0];
  for (const place of places) {
    const text = place.kind === 'tokens' ? undefined : texts[next++];
    if (text?.isChanged === false) continue;
    body.push(bytes.subarray(at, place.start));
    if (text === undefined) body.push(Buffer.from(emptied(bytes, place)));
    else await text.write(body, turns);
    at = place.end;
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

/** JSON in a text stays the same JSON, and an outside reader sees its characters. */
function withoutNeedlessEscapes(text: string): string {
  if (!/^\s*[[{]/.test(text)) return text;
  return text.replace(/(?:\\u[\da-fA-F]{4}){1,1024}|\\./g, (escape) =>
    escape.length > 2 || escape === '\\/' ? JSON.stringify(JSON.parse(`"${escape}"`)).slice(1, -1) : escape,
  );
}
