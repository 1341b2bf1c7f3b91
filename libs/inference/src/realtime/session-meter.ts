import { GatewayError, NO_USAGE, invalidRequest, type Usage } from '@sluice/core';
import { countOf, objectOf, textOf, type JsonObject } from '@sluice/dialects';
import { eventIdOf, fieldsOf, responseIdOf, tokenCapOf } from './events';
import { readResponseUsage, readTranscriptionUsage } from './realtime-usage';
import type { SessionModels } from './session-models';
import { Turn } from './turn';
import type { SessionTerms, TurnCalls } from './turn-calls';
import { UsageEstimator } from './usage-estimator';

/** The output tokens that are reserved for a response with no cap, which are about 40 seconds of speech. */
export const RESERVED_OUTPUT_TOKENS = 1024;
const MAX_OPEN_TURNS = 32;

/** What the meter asks of its session. */
export interface MeterOwner {
  /** Called when the provider begins a response, whoever asked for it. */
  responseStarted(id: string): void;
  /** Ends the session at once. */
  end(reason: GatewayError): void;
}

/** Follows a session's events, and turns each response and each transcription into a call. */
export class SessionMeter {
  readonly estimator = new UsageEstimator();
  /** The turns that the provider is working on or has been asked for, oldest first. */
  private turns: Turn[] = [];
  private sessionCap: unknown = undefined;

  constructor(
    private readonly terms: SessionTerms,
    private readonly models: SessionModels,
    private readonly calls: TurnCalls,
    private readonly owner: MeterOwner,
  ) {}

  get isIdle(): boolean {
    return this.turns.length === 0;
  }

  get responses(): Turn[] {
    return this.turns.filter(({ kind }) => kind === 'response');
  }

  /** Admits the response that a client asks for, and rejects if it is refused. `send` returns false if it cannot send. */
  request(event: JsonObject, send: () => boolean): Promise<void> {
    if (this.turns.length >= MAX_OPEN_TURNS) throw tooManyTurns();
    const turn = this.newResponse(objectOf(event.response));
    turn.eventId = eventIdOf(event);
    // The callback is dropped after its one use, because it holds the whole event and the listener lasts as long as the turn.
    let sendOnce: typeof send | undefined = send;
    return new Promise((resolve, refused) => {
      const admitted = (): void => {
        turn.heardAt = performance.now();
        if (sendOnce?.()) this.turns.push(turn);
        else turn.end(NO_USAGE, notStarted());
        sendOnce = undefined;
        resolve();
      };
      turn.settled = this.calls.run(this.terms, turn, { admitted, refused, aborted: (error) => this.owner.end(error) });
    });
  }

  /** Reads a provider's event. Returns a promise if the event must not reach the client before a turn is journalled. */
  observe(type: string, bytes: Buffer): Promise<void> | void {
    switch (type) {
      case 'session.created':
      case 'session.updated':
      case 'transcription_session.updated':
        return this.configure(objectOf(fieldsOf(bytes).session));
      case 'input_audio_buffer.speech_started':
        return this.estimator.noteSpeechStart(countOf(fieldsOf(bytes).audio_start_ms));
      case 'input_audio_buffer.speech_stopped':
        return this.estimator.noteSpeechEnd(countOf(fieldsOf(bytes).audio_end_ms));
      case 'input_audio_buffer.cleared':
        return this.estimator.clearAudio();
      case 'input_audio_buffer.committed':
        return this.committed(textOf(fieldsOf(bytes).item_id));
      case 'conversation.item.input_audio_transcription.completed':
        return this.transcribed(fieldsOf(bytes));
      case 'conversation.item.input_audio_transcription.failed':
        return this.finish(this.find('transcription', textOf(fieldsOf(bytes).item_id)), NO_USAGE, failed());
      case 'response.created':
        return void this.responseCreated(objectOf(fieldsOf(bytes).response));
      case 'response.done':
        return this.responseDone(objectOf(fieldsOf(bytes).response));
      case 'error':
        return this.refusedByProvider(objectOf(fieldsOf(bytes).error));
      default:
        if (type.startsWith('response.')) this.progress(type, bytes);
    }
  }

  /** Bills by their estimates the turns that have been silent since `before`, and returns them. */
  cut(error: GatewayError, before = Infinity): Turn[] {
    const silent = this.turns.filter(({ heardAt }) => heardAt < before);
    for (const turn of silent) void this.finish(turn, undefined, error);
    return silent;
  }

  private configure(session: JsonObject): void {
    const formatOf = (side: 'input' | 'output'): unknown =>
      objectOf(objectOf(objectOf(session.audio)[side]).format).type ?? session[`${side}_audio_format`];
    this.sessionCap = tokenCapOf(session);
    this.estimator.setFormats(formatOf('input'), formatOf('output'));
    this.models.confirm(session);
  }

  private committed(itemId: string): void {
    const expected = this.estimator.commitAudio();
    const { transcriber } = this.models;
    if (transcriber !== undefined)
      this.adopt(new Turn('transcription', transcriber, expected, expected.output), itemId);
  }

  private transcribed(event: JsonObject): Promise<void> | void {
    const [id, usage] = [textOf(event.item_id), readTranscriptionUsage(event.usage)];
    // Audio that a client adds as an item is transcribed without having been committed.
    if (usage !== undefined && this.find('transcription', id) === undefined)
      this.adopt(new Turn('transcription', this.models.lastTranscriber, usage, usage.output), id);
    return this.finish(this.find('transcription', id), usage);
  }

  /** A response takes the place of the oldest one that was asked for. If there is none, voice detection began it. */
  private responseCreated(response: JsonObject): Turn {
    const id = textOf(response.id);
    const turn = this.find('response', undefined) ?? this.adopt(this.newResponse(response), id);
    turn.id = id;
    this.estimator.noteResponseStart();
    this.owner.responseStarted(id);
    return turn;
  }

  private responseDone(response: JsonObject): Promise<void> | void {
    const turn = this.find('response', textOf(response.id)) ?? this.responseCreated(response);
    const usage = readResponseUsage(response.usage);
    const { status } = response;
    if (usage !== undefined && usage.input + usage.cacheRead > 0) this.estimator.noteResponse(usage);
    return this.finish(turn, usage, status === 'failed' ? failed() : status === 'cancelled' ? cancelled() : undefined);
  }

  /** If this mistakes another event's error for a refusal, the response is still billed, as one that the provider began. */
  private refusedByProvider({ event_id: causeId }: JsonObject): Promise<void> | void {
    const turn = this.responses.find(({ id, eventId }) => id === undefined && eventId === (causeId ?? null));
    return this.finish(turn, NO_USAGE, notStarted());
  }

  private progress(type: string, bytes: Buffer): void {
    const { responses } = this;
    const turn = (responses.length > 1 ? this.find('response', responseIdOf(bytes) ?? '') : undefined) ?? responses[0];
    if (turn === undefined) return;
    turn.heardAt = performance.now();
    if (!type.endsWith('.delta')) return;
    turn.firstOutputAt ??= turn.heardAt;
    this.estimator.noteDelta(turn.output, type, bytes.length);
  }

  private newResponse(settings: JsonObject): Turn {
    const cap = countOf(tokenCapOf(settings) ?? this.sessionCap) || RESERVED_OUTPUT_TOKENS;
    return new Turn('response', this.models.own, this.estimator.nextInput(), cap);
  }

  /** Admits a turn that the provider has already begun. A refusal ends the session, since nothing else would stop more. */
  private adopt(turn: Turn, id: string): Turn {
    const end = (error: GatewayError): void => this.owner.end(error);
    turn.id = id;
    turn.settled = this.calls.run(this.terms, turn, { admitted: () => undefined, refused: end, aborted: end });
    if (this.turns.push(turn) > MAX_OPEN_TURNS) end(tooManyTurns());
    return turn;
  }

  private find(kind: Turn['kind'], id: string | undefined): Turn | undefined {
    return this.turns.find((turn) => turn.kind === kind && turn.id === id);
  }

  /** A turn that is not admitted yet is not waited for, because it may itself be waiting for a later event. */
  private finish(turn: Turn | undefined, usage: Usage | undefined, error?: GatewayError): Promise<void> | void {
    if (turn === undefined) return;
    this.turns = this.turns.filter((other) => other !== turn);
    turn.end(usage, error);
    if (turn.isAdmitted) return turn.settled;
  }
}

function tooManyTurns(): GatewayError {
  const message = `A session may have at most ${MAX_OPEN_TURNS} responses and transcriptions in progress.`;
  return invalidRequest('too_many_responses', message);
}

function notStarted(): GatewayError {
  return invalidRequest('response_not_started', 'The provider did not start the response.');
}

function failed(): GatewayError {
  const message = 'The provider reported that the response or the transcription failed.';
  return new GatewayError({ kind: 'provider', status: 502, code: 'provider_error', message });
}

function cancelled(): GatewayError {
  const message = 'The response was interrupted or cancelled.';
  return new GatewayError({ kind: 'cancelled', status: 499, code: 'response_cancelled', message });
}
