import type { ModelRules } from '@sluice/core';
import { SourceText, isBlank } from '../json/source-text';
import { FILLER } from '../neutral/arrange';
import type { AssistantPart, CacheMarker, Content, Media, Reasoning, Result, Turn } from '../neutral/conversation';
import { mediaIn, resultText, unsupportedMedia } from '../neutral/media';
import { extensionOf, isTextType } from '../neutral/media-type';
import { argumentsObject } from '../neutral/settings';

const FORMATS = /^(?:jpeg|png|gif|webp|pdf|csv|docx?|xlsx?|html|txt|md)$/;

/** Returns Converse's name for a media type. Any other text file is sent as plain text. */
function formatOf(mediaType: string): string | undefined {
  const extension = extensionOf(mediaType) ?? '';
  return FORMATS.test(extension) ? extension : isTextType(mediaType) ? 'txt' : undefined;
}

export function cachePoint(marker: CacheMarker | undefined): object[] {
  return marker === undefined
    ? []
    : [{ cachePoint: { type: 'default', ttl: marker.ttl === '5m' ? undefined : marker.ttl } }];
}

/** Writes the turns of one conversation, in order, as Converse's content blocks. */
export class BlockWriter {
  private documents = 0;

  constructor(
    /** True if the request offers tools. Otherwise tool calls and results are written as text. */
    private readonly hasTools: boolean,
    private readonly family: ModelRules['family'],
  ) {}

  write(turn: Turn, isLast: boolean): object[] {
    const parts: readonly (Content | AssistantPart | Result)[] = turn.parts;
    const isPrefill = isLast && turn.role === 'assistant';
    const blocks = parts.flatMap((part) => {
      if (part.type === 'reasoning') return writeReasoning(part);
      const trimmed =
        isPrefill && part === parts.at(-1) && part.type === 'text'
          ? { ...part, text: String(part.text).trimEnd() }
          : part;
      const written = this.writePart(trimmed);
      return written.length === 0 ? [] : [...written, ...cachePoint(this.markerOf(part))];
    });
    // Few models accept media inside a tool result, but every vision model accepts it after the result.
    const media = turn.role === 'tool' && !(this.hasTools && this.family === 'claude') ? mediaIn(turn.parts) : [];
    const all = blocks.concat(media.map((part) => this.writeMedia(part)));
    // Converse rejects a document unless the same message has text.
    const needsText = all.some((block) => 'document' in block) && !all.some((block) => 'text' in block);
    return needsText ? [...all, { text: FILLER }] : all;
  }

  /** Returns a part's cache marker. Nova accepts no lifetime, and no cache point after a tool call or result. */
  private markerOf({ type, cache }: Exclude<Content | AssistantPart | Result, Reasoning>): CacheMarker | undefined {
    if (this.family === 'claude' || cache === undefined) return cache;
    return type === 'call' || type === 'result' ? undefined : { ttl: undefined };
  }

  private writePart(part: Exclude<Content | AssistantPart | Result, Reasoning>): object[] {
    switch (part.type) {
      case 'text':
        return isBlank(part.text) ? [] : [{ text: part.text }];
      case 'call':
        if (!this.hasTools)
          return [{ text: `[Called the tool ${part.name} (${part.id}) with ${argumentsObject(part).text}]` }];
        return [{ toolUse: { toolUseId: part.id, name: part.name, input: argumentsObject(part) } }];
      case 'result':
        return [
          this.hasTools
            ? this.writeResult(part)
            : { text: SourceText.join([`[Result of ${part.callId}]\n`, resultText(part)]) },
        ];
      default:
        return [this.writeMedia(part)];
    }
  }

  private writeResult(result: Result): object {
    const isClaude = this.family === 'claude';
    const parts = isClaude ? result.content : [{ type: 'text' as const, text: resultText(result) }];
    const content = parts.flatMap((part) => this.writePart(part));
    const status = isClaude && result.isError ? 'error' : undefined;
    return {
      toolResult: { toolUseId: result.callId, content: content.length > 0 ? content : [{ text: FILLER }], status },
    };
  }

  private writeMedia(media: Media): object {
    const { type, source } = media;
    const format = 'base64' in source ? formatOf(source.mediaType) : undefined;
    if (format === undefined || !('base64' in source)) throw unsupportedMedia(media);
    if (type === 'image') return { image: { format, source: { bytes: source.base64 } } };
    // Document names must be unique, and may contain little besides letters and digits.
    const stem =
      media.filename
        ?.slice(0, 100)
        .replace(/[^A-Za-z\d]+/g, ' ')
        .trim() || 'Document';
    return { document: { format, name: `${stem} ${++this.documents}`, source: { bytes: source.base64 } } };
  }
}

function writeReasoning({ text, signed }: Reasoning): object[] {
  if (signed?.kind === 'redacted') return [{ reasoningContent: { redactedContent: signed.data } }];
  return signed?.kind === 'thinking' ? [{ reasoningContent: { reasoningText: { text, signature: signed.data } } }] : [];
}
