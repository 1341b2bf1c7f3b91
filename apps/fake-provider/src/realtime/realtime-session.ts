import { setTimeout as sleep } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import { ApiError, invalid } from '../api-error';
import { isJsonObject, tryParseJson, type JsonObject } from '../json-fields';
import { errorOf } from '../openai/dialect';
import { parseScript, scriptIn, withoutScripts, type Script } from '../script';
import type { Stats } from '../stats';
import { RealtimeContext } from './realtime-context';

/** Audio is 16-bit PCM at 24 kHz. A token is 100 ms of input, or 50 ms of output. */
const BYTES_PER_MS = 48;
const OUTPUT_AUDIO_TOKEN = Buffer.alloc(50 * BYTES_PER_MS, 1).toString('base64');
const IMAGE_TOKENS = 85;
const TRANSCRIPT = 'Hello there.';

const objectOf = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});

/** One session of the Realtime API. An appended chunk that is all zeros is silence, which ends the user's turn. */
export class RealtimeSession {
  private readonly context = new RealtimeContext();
  private settings: JsonObject = { output_modalities: ['audio'], max_output_tokens: 'inf' };
  private input: JsonObject = { transcription: null, turn_detection: { type: 'server_vad', create_response: true } };
  private bufferedBytes = 0;
  private serial = 0;
  /** The script in the latest message, which applies to the next response. */
  private nextScript: string | undefined = undefined;
  private active: AbortController | undefined = undefined;

  constructor(
    private readonly socket: WebSocket,
    private readonly model: string,
    private readonly script: Script,
    private readonly stats: () => Stats,
  ) {}

  start(report: (message: string) => void): void {
    this.socket.on('error', () => this.socket.terminate()).on('close', () => this.active?.abort());
    this.socket.on('message', (bytes: Buffer) => {
      report(bytes.toString());
      const event = objectOf(tryParseJson(bytes.toString()));
      try {
        this.handle(event);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        void this.send('error', { error: { ...errorOf(error), event_id: event.event_id ?? null } });
      }
    });
    this.sendSession('session.created');
  }

  private handle(event: JsonObject): void {
    switch (event.type) {
      case 'session.update': {
        const { audio, ...settings } = objectOf(event.session);
        this.settings = { ...this.settings, ...settings };
        this.input = { ...this.input, ...objectOf(objectOf(audio).input) };
        return this.sendSession('session.updated');
      }
      case 'input_audio_buffer.append':
        return this.append(Buffer.from(typeof event.audio === 'string' ? event.audio : '', 'base64'));
      case 'input_audio_buffer.commit':
        return this.commit();
      case 'input_audio_buffer.clear':
        this.bufferedBytes = 0;
        return void this.send('input_audio_buffer.cleared');
      case 'conversation.item.create':
        return this.addItem(objectOf(event.item));
      case 'response.create':
        return this.startResponse(objectOf(event.response));
      case 'response.cancel':
        if (this.active === undefined) throw invalid('No response is active.', null, 'response_cancel_not_active');
        return this.active.abort();
      default:
        throw invalid('The event has no known type.', 'type', 'invalid_event');
    }
  }

  private append(audio: Buffer): void {
    const detection = this.input.turn_detection;
    if (!isJsonObject(detection)) return void (this.bufferedBytes += audio.length);
    if (audio.some((byte) => byte !== 0)) {
      if (this.bufferedBytes === 0) void this.send('input_audio_buffer.speech_started', { audio_start_ms: 0 });
      this.bufferedBytes += audio.length;
    } else if (this.bufferedBytes > 0) {
      void this.send('input_audio_buffer.speech_stopped', { audio_end_ms: this.bufferedBytes / BYTES_PER_MS });
      this.commit();
      if (detection.create_response !== false && this.active === undefined) this.startResponse({});
    }
  }

  private commit(): void {
    const ms = this.bufferedBytes / BYTES_PER_MS;
    if (ms === 0) throw invalid('The audio buffer is empty.', null, 'input_audio_buffer_commit_empty');
    const [item_id, audio_tokens] = [`item_${++this.serial}`, Math.ceil(ms / 100)];
    this.bufferedBytes = 0;
    this.context.tokens.audio_tokens += audio_tokens;
    void this.send('input_audio_buffer.committed', { item_id });
    const { model } = objectOf(this.input.transcription);
    if (model === undefined) return;
    const counts = { input_tokens: audio_tokens, output_tokens: 3, total_tokens: audio_tokens + 3 };
    const usage =
      model === 'whisper-1'
        ? { type: 'duration', seconds: Math.ceil(ms / 1000) }
        : { type: 'tokens', ...counts, input_token_details: { text_tokens: 0, audio_tokens } };
    const fields = { item_id, content_index: 0, transcript: TRANSCRIPT, usage };
    void this.send('conversation.item.input_audio_transcription.completed', fields);
  }

  private addItem(item: JsonObject): void {
    const { tokens } = this.context;
    for (const { type, text } of Array.isArray(item.content) ? item.content.map(objectOf) : []) {
      if (type === 'input_image') tokens.image_tokens += IMAGE_TOKENS;
      if (typeof text !== 'string') continue;
      tokens.text_tokens += Math.ceil(withoutScripts(text).length / 4);
      this.nextScript = scriptIn(text);
    }
    void this.send('conversation.item.added', { item: { id: `item_${++this.serial}`, ...item } });
  }

  private startResponse(options: JsonObject): void {
    if (this.active !== undefined)
      throw invalid('A response is already in progress.', null, 'conversation_already_has_active_response');
    const script = parseScript(this.nextScript, this.script);
    const { output_modalities: modalities } = { ...this.settings, ...options };
    this.nextScript = undefined;
    this.active = new AbortController();
    void this.respond(script, Array.isArray(modalities) && modalities.includes('audio'), this.active.signal);
  }

  private async respond(script: Script, speaks: boolean, signal: AbortSignal): Promise<void> {
    const stats = this.stats();
    const input = { ...this.context.tokens };
    const response = { id: `resp_${++this.serial}`, object: 'realtime.response' };
    const at = { response_id: response.id, item_id: `item_${++this.serial}`, output_index: 0, content_index: 0 };
    const wait = (ms: number): Promise<void> => sleep(ms, undefined, { signal }).catch(() => undefined);
    stats.requests++;
    stats.open++;
    await this.send('response.created', { response: { ...response, status: 'in_progress', output: [] } });
    if (script.latency > 0) await wait(script.latency);
    let count = 0;
    for (; count < script.tokens && count !== script.cut && count !== script.error && !signal.aborted; count++) {
      if (count === script.stall) await wait(2 ** 31 - 1);
      else if (script.pace > 0) await wait(script.pace);
      if (signal.aborted) break;
      if (speaks) void this.send('response.output_audio.delta', { ...at, delta: OUTPUT_AUDIO_TOKEN });
      await this.send(`response.output_${speaks ? 'audio_transcript' : 'text'}.delta`, { ...at, delta: 'word ' });
    }
    this.active = undefined;
    stats.open--;
    const isFault = count === script.cut || count === script.error;
    stats[isFault ? 'faulted' : signal.aborted ? 'abandoned' : 'completed']++;
    if (count === script.cut) return this.socket.terminate();
    const usage = this.context.respond(input, count, speaks ? count : 0);
    const status = isFault ? 'failed' : signal.aborted ? 'cancelled' : 'completed';
    if (status === 'completed') {
      stats.input_tokens += usage.input_tokens;
      stats.output_tokens += usage.output_tokens;
    }
    const words = 'word '.repeat(count);
    const part = speaks ? { type: 'output_audio', transcript: words } : { type: 'output_text', text: words };
    const output = [{ id: at.item_id, type: 'message', role: 'assistant', content: [part] }];
    await this.send('response.done', { response: { ...response, status, output, usage } });
  }

  private sendSession(type: string): void {
    const fixed = { type: 'realtime', object: 'realtime.session', id: 'sess_1', model: this.model };
    void this.send(type, { session: { ...fixed, ...this.settings, audio: { input: this.input } } });
  }

  /** Resolves when the event has been written, or cannot be. */
  private send(type: string, fields: object = {}): Promise<void> {
    const text = JSON.stringify({ type, event_id: `event_${++this.serial}`, ...fields });
    return new Promise((resolve) => this.socket.send(text, () => resolve()));
  }
}
