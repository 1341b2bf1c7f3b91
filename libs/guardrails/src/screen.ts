import type { GuardrailConfig, GuardrailOf, Side } from '@sluice/config';
import type { ByteList, GatewayError, RequestRecord } from '@sluice/core';
import {
  INLINE_TEXT,
  emptied,
  findAnswerTexts,
  findTexts,
  readText,
  replaceTexts,
  type TextPlace,
} from '@sluice/dialects';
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
}

export interface PlacedText {
  readonly path: string;
  text: string;
}

type Outside = GuardrailOf<'webhook' | 'moderation'>;

/** Characters between two chances to pause. Operators' patterns take many times longer over each. */
const SLICE = 16_384;
const PATTERN_SLICE = 512;

/** The guardrails on one side of one request, in their order: first the gateway's own, then those that ask outside. */
export class Screen {
  readonly findings: Findings;
  readonly outside: readonly Outside[];
  /** Some guardrail here does more than record. */
  readonly enforces: boolean;
  private readonly rules: readonly Rule[];
  private readonly slice: number;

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
  }

  /** Gives `undefined` if nothing in the body has to change. Like all that follow, it rejects if a guardrail blocks. */
  async json(bytes: Buffer): Promise<ByteList | undefined> {
    const turns = new Turns();
    const places = this.on === 'input' ? findTexts(bytes) : findAnswerTexts(bytes);
    const texts: (PlacedText & { place: TextPlace; before: string; prefix: string })[] = [];
    for (const place of places) {
      if (place.kind === 'tokens') continue;
      const written = readText(bytes, place);
      const prefix = INLINE_TEXT.exec(written)?.[0] ?? '';
      const before = prefix === '' ? written : Buffer.from(written.slice(prefix.length), 'base64').toString();
      texts.push({ path: place.path, text: before, place, before, prefix });
      if (texts.length % 256 === 0 || written.length > SLICE) await turns.pause();
    }
    await this.texts(texts, turns);
    const edits = texts.flatMap(({ place, text, before, prefix }): [TextPlace, string][] =>
      text === before
        ? []
        : [[place, JSON.stringify(prefix === '' ? text : prefix + Buffer.from(text).toString('base64'))]],
    );
    if (edits.length === 0) return undefined;
    for (const place of places) if (place.kind === 'tokens') edits.push([place, emptied(bytes, place)]);
    return replaceTexts(
      bytes,
      edits.sort(([a], [b]) => a.start - b.start),
    );
  }

  /** Changes them in place. */
  async texts(texts: readonly PlacedText[], turns = new Turns()): Promise<void> {
    this.checkLength(texts);
    for (const item of this.rules.length === 0 ? [] : texts)
      item.text = await this.feed(this.redactor(), item.text, true, turns);
    await this.askOutside(texts);
  }

  redactor(): Redactor {
    return new Redactor(this.rules);
  }

  async feed(redactor: Redactor, text: string, isFinal: boolean, turns: Turns): Promise<string> {
    let result = '';
    for (let at = 0; ; at += this.slice) {
      const isLast = at + this.slice >= text.length;
      result += redactor.push(text.slice(at, at + this.slice), isFinal && isLast);
      const pause = turns.pause();
      if (pause !== undefined) await pause;
      const aborted = pause && this.context.aborted();
      if (aborted !== undefined) throw aborted;
      if (isLast) return result;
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
    const asked =
      guardrail.type === 'webhook'
        ? askWebhook(guardrail, submission)
        : askModeration(guardrail, submission, context.moderate);
    const verdict = await context.wait(asked).catch((error: unknown) => {
      if (!(error instanceof CheckFailure)) throw error;
      findings.failed(guardrail, error.message);
    });
    if (!verdict || verdict.categories.length === 0) return;
    // With nothing to put in its place, the text cannot be sent.
    const action = guardrail.action === 'redact' && verdict.texts === undefined ? 'block' : guardrail.action;
    findings.found(guardrail, action, verdict.categories);
    for (const [i, text] of (action === 'redact' ? (verdict.texts ?? []) : []).entries())
      if (text !== shown[i]?.text) (texts[i] as PlacedText).text = text;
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

function detectorsOf(guardrail: GuardrailConfig): readonly Detector[] {
  if (guardrail.type === 'pii')
    return PERSONAL_DATA.filter(({ kind }) => guardrail.kinds.some((wanted) => wanted === kind));
  if (guardrail.type === 'pattern') return patternDetectors(guardrail);
  return guardrail.type === 'secrets' ? SECRETS : [];
}

/** JSON in a text stays the same JSON, and an outside reader sees its characters. */
function withoutNeedlessEscapes(text: string): string {
  if (!/^\s*[[{]/.test(text)) return text;
  return text.replace(/(?:\\u[\da-f]{4})+|\\./gi, (escape) =>
    escape.length > 2 || escape === '\\/' ? JSON.stringify(JSON.parse(`"${escape}"`)).slice(1, -1) : escape,
  );
}
