import assert from 'node:assert/strict';
import { ByteList } from '@sluice/core';
import { readErrorText, type ProviderDialectName } from '@sluice/dialects';
import { CLIENTS, DIALECTS, planFor } from '../attempt';
import { checkUsage, refusal } from '../outcomes';
import { MARKS, isRecord, parsed, reshape } from '../input';
import { ANSWER_WORDS } from '../seeds/answers';

export { ANSWERS as seeds } from '../seeds/answers';
export const words = [...MARKS, ...ANSWER_WORDS];

/** The list without which a body is no answer. */
const CONTENT: Record<ProviderDialectName, (answer: any) => boolean> = {
  chat: ({ choices }) => Array.isArray(choices) && choices.length > 0,
  responses: ({ output }) => Array.isArray(output),
  messages: ({ content }) => Array.isArray(content),
  gemini: ({ candidates }) => Array.isArray(candidates),
  converse: ({ output }) => isRecord(output?.message),
};

export function check(data: Buffer) {
  const provider = DIALECTS[((data[0] ?? 0) + 2) % 5]!;
  const bytes = reshape(data.subarray(1));
  const sent = parsed(bytes.toString().replace(/^\ufeff/, ''));
  assert.equal(typeof (readErrorText(bytes.toString())?.message ?? ''), 'string');
  for (const client of CLIENTS) {
    const answer = planFor(client, provider, false).readResponse(ByteList.of(bytes));
    if (answer.failure !== undefined) {
      refusal(answer.failure);
      continue;
    }
    checkUsage(answer.usage);
    assert(isRecord(sent) && CONTENT[provider](sent), `a malformed ${provider} answer succeeded for ${client}`);
    assert(provider === 'converse' || !isRecord(sent.error), `an error of ${provider}'s succeeded for ${client}`);
    if (client === provider) assert(answer.body.join().equals(bytes), 'an answer was changed within its dialect');
    else assert(CONTENT[client](JSON.parse(answer.body.join().toString())), `the ${client} answer has no content`);
  }
}
