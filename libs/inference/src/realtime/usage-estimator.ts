import { estimateTokens, estimatedUsage, totalTokens, type Usage } from '@sluice/core';

/** OpenAI counts a token for every 100 ms of input audio, and for every 50 ms of output audio. */
const INPUT_MS_PER_TOKEN = 100;
const OUTPUT_MS_PER_TOKEN = 50;
/** The base64 characters in a millisecond of 24 kHz PCM, and of G.711. */
const PCM_RATE = 64;
const G711_RATE = 32 / 3;
/** The size of the fields around the audio in an event. */
const APPEND_OVERHEAD = 47;
const DELTA_OVERHEAD = 150;
/** A larger event is mostly an image or audio, whose size says little about its tokens. */
const MAX_TEXT_SIZE = 16 * 1024;
const SPOKEN_TOKENS_PER_SECOND = 4;

/** What a response has produced so far. */
export interface Output {
  textTokens: number;
  audioMs: number;
}

/** Estimates usage from the sizes of events, for reservations and for work whose usage the provider never reports. */
export class UsageEstimator {
  private inputRate = PCM_RATE;
  private outputRate = PCM_RATE;
  private appendedMs = 0;
  private speechStartMs = 0;
  private speechMs: number | undefined = undefined;
  /** What has been added to the conversation since the latest response began. */
  private added = { textBytes: 0, audioMs: 0 };
  private previous: Usage | undefined = undefined;

  setFormats(input: unknown, output: unknown): void {
    const rateOf = (format: unknown): number => (/g711|pcm[ua]/.test(String(format)) ? G711_RATE : PCM_RATE);
    [this.inputRate, this.outputRate] = [rateOf(input), rateOf(output)];
  }

  noteClientEvent(type: unknown, size: number): void {
    if (type === 'input_audio_buffer.append') this.appendedMs += Math.max(size - APPEND_OVERHEAD, 0) / this.inputRate;
    else this.added.textBytes += Math.min(size, MAX_TEXT_SIZE);
  }

  noteSpeechStart(atMs: number): void {
    this.speechStartMs = atMs;
  }

  noteSpeechEnd(atMs: number): void {
    this.speechMs = Math.max(atMs - this.speechStartMs, 0);
  }

  clearAudio(): void {
    this.appendedMs = 0;
    this.speechMs = undefined;
  }

  /** Adds the buffered audio to the conversation, and returns the usage of transcribing it. */
  commitAudio(): Usage {
    const ms = this.speechMs ?? this.appendedMs;
    const [audioInput, seconds] = [Math.ceil(ms / INPUT_MS_PER_TOKEN), Math.ceil(ms / 1000)];
    this.added.audioMs += ms;
    this.clearAudio();
    const units = { name: 'seconds', count: seconds, guessed: true } as const;
    return { ...estimatedUsage(audioInput, seconds * SPOKEN_TOKENS_PER_SECOND), media: { audioInput }, units };
  }

  noteDelta(output: Output, type: string, size: number): void {
    if (type.endsWith('audio.delta')) output.audioMs += Math.max(size - DELTA_OVERHEAD, 0) / this.outputRate;
    else output.textTokens++;
  }

  noteResponse(usage: Usage): void {
    this.previous = usage;
  }

  /** Returns the input of the next response: the previous response's whole conversation as cached, and what is new. */
  nextInput(): Usage {
    const audioInput = Math.ceil(this.added.audioMs / INPUT_MS_PER_TOKEN);
    const { audioInput: heard = 0, audioCacheRead = 0, audioOutput = 0 } = this.previous?.media ?? {};
    return {
      ...estimatedUsage(estimateTokens(this.added.textBytes) + audioInput, 0),
      cacheRead: totalTokens(this.previous),
      media: { audioInput, audioCacheRead: heard + audioCacheRead + audioOutput },
    };
  }

  noteResponseStart(): void {
    this.added = { textBytes: 0, audioMs: 0 };
  }
}

export function withOutput(input: Usage, { textTokens, audioMs }: Output): Usage {
  const audioOutput = Math.ceil(audioMs / OUTPUT_MS_PER_TOKEN);
  return { ...input, output: input.output + textTokens + audioOutput, media: { ...input.media, audioOutput } };
}
