import { countOf, objectOf, type JsonObject } from '../json/json-value';
import type { EventFormat } from '../text/event-format';

const TEXT_PATH = /^candidates\.(\d+)\.content\.parts\.(\d+)\.text$/;

/** In a Gemini stream, each candidate has one channel for its thoughts and one for its text. A call arrives whole. */
export const geminiEvents: EventFormat = {
  wholeOutput: /\.functionCall\.args$/,
  channelsOf(event) {
    const candidates = listOf(event.candidates);
    return {
      channelAt(path) {
        const [, position, part] = TEXT_PATH.exec(path) ?? [];
        const candidate = candidates[Number(position)];
        if (candidate === undefined) return undefined;
        const thought = partsOf(candidate)[Number(part)]?.thought === true || undefined;
        const index = countOf(candidate.index);
        return {
          key: keyOf(candidate, thought),
          event: (text) => ({ candidates: [{ content: { role: 'model', parts: [{ text, thought }] }, index }] }),
        };
      },
      closes: (key) =>
        candidates.some((candidate) => {
          const isFinished = Boolean(candidate.finishReason) && candidate.finishReason !== 'FINISH_REASON_UNSPECIFIED';
          if (key === keyOf(candidate, false)) return isFinished;
          return key === keyOf(candidate, true) && (isFinished || partsOf(candidate).some(({ thought }) => !thought));
        }),
    };
  },
};

function keyOf({ index }: JsonObject, thought: boolean | undefined): string {
  return `${thought ? 'thought' : 'text'} ${countOf(index)}`;
}

function partsOf({ content }: JsonObject): JsonObject[] {
  return listOf(objectOf(content).parts);
}

/** Unlike `objectsOf`, this keeps each item at its position. */
function listOf(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.map(objectOf) : [];
}
