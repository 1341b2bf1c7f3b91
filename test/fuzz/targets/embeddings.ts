import assert from 'node:assert/strict';
import { ByteList, type Usage } from '@sluice/core';
import { runJobHere, scanEmbeddingsRequest, type Destination, type Plan } from '@sluice/dialects';
import { CONTEXT, destination } from '../attempt';
import { checkUsage, refusal } from '../outcomes';
import { MARKS, json, parsed, reshape } from '../input';

const PROVIDERS: [Destination, (answer: any) => unknown[]][] = [
  [
    destination('openai', 'text-embedding-3-small', 'openai', 'chat'),
    ({ data }) => [0, 1].map((at) => data.find(({ index }: any, i: number) => (index ?? i) === at)?.embedding),
  ],
  [destination('gemini', 'gemini-embedding-001', 'gemini', 'gemini'), (it) => it.embeddings.map((e: any) => e?.values)],
  [
    destination('vertex', 'text-embedding-005', 'vertex', 'gemini'),
    (it) => it.predictions.map((e: any) => e?.embeddings?.values),
  ],
  [destination('bedrock', 'cohere.embed-v4', 'bedrock', 'converse'), (it) => it.embeddings.float ?? it.embeddings],
  [destination('bedrock', 'amazon.titan-embed', 'bedrock', 'converse'), (it) => [it.embedding, it.embedding]],
];

export const seeds = [
  '0{"data":[{"index":1,"embedding":[0.5,-1e-3]},{"index":0,"embedding":[1,2]}],"usage":{"prompt_tokens":2}}',
  '0{"data":[{"embedding":"AACAPw=="},{"index":1,"embedding":"AAAAQA=="}],"error":null}',
  '1{"embeddings":[{"values":[1,2]},{"values":[3,4]}],"usageMetadata":{"promptTokenCount":2}}',
  '2{"predictions":[{"embeddings":{"values":[1],"statistics":{"token_count":1}}},{"embeddings":{"values":[2]}}]}',
  '3{"embeddings":{"float":[[1,2],[3,4]]}}',
  '4{"embedding":[1,2],"inputTextTokenCount":1}',
];
export const words = [...MARKS, 'NaN', 'null', 'Infinity', 'e99', '\\/', '"data":[],', '"error":{},'];

export function check(data: Buffer) {
  const [target, vectorsIn] = PROVIDERS[((data[0] ?? 0) + 2) % 5]!;
  const bytes = reshape(data.subarray(1));
  const sent = parsed(bytes.toString());
  for (const encoding_format of ['float', 'base64']) {
    const request = ByteList.of(Buffer.from(json({ model: 'm', input: ['a', 'b'], encoding_format })));
    const output = read(scanEmbeddingsRequest(request).plan(target, CONTEXT) as Plan, bytes);
    // What stands between a vector's brackets is not parsed, and so may be no JSON.
    if (output === undefined || sent === undefined) continue;
    const expected = vectorsIn(sent).filter((vector) => vector !== undefined);
    const { data: rows } = JSON.parse(output.toString());
    assert.equal(rows.length, 2);
    for (const [i, { embedding }] of rows.entries()) {
      assert.equal(typeof embedding, encoding_format === 'base64' ? 'string' : 'object');
      if (typeof embedding === typeof expected[i]) assert.deepEqual(embedding, expected[i]);
      else {
        assert.deepEqual(floats(embedding), floats(expected[i]));
        assert(embedding.length > 0 && floats(embedding).every(Number.isFinite), 'a converted vector is not finite');
      }
    }
  }
}

function floats(vector: any): number[] {
  const packed = typeof vector === 'string' && new Uint8Array(Buffer.from(vector, 'base64')).buffer;
  return [...new Float32Array(packed || vector)].map((number) => number + 0);
}

function read(plan: Plan, bytes: Buffer) {
  try {
    if ('bodies' in plan)
      return plan.join(plan.bodies.map((_, i) => plan.readPart(i, ByteList.of(bytes), runJobHere) as Usage)[0]!).join();
    const answer = plan.readResponse(ByteList.of(bytes));
    if (answer.failure !== undefined) throw answer.failure;
    checkUsage(answer.usage);
    return answer.body.join();
  } catch (error) {
    return void refusal(error);
  }
}
