import { ByteList, type Usage } from '@sluice/core';
import { runJobHere } from '../jobs/body-jobs';
import { rulesFor } from '../model-rules';
import { EmbeddingsBatch, splitEmbeddings } from './embeddings-batch';

function readResponse(encoding: 'float' | 'base64', text: string) {
  const destination: any = { platform: 'gemini', model: 'e', rules: rulesFor('gemini', 'e') };
  const batch = new EmbeddingsBatch(splitEmbeddings({ input: ['a', 'b'] }, encoding, destination), destination);
  return JSON.parse(
    batch
      .join(batch.readPart(0, ByteList.of(Buffer.from(text)), runJobHere) as Usage)
      .join()
      .toString(),
  );
}

const withSecond = (values: string) => `{"embeddings":[{"values":[\n 1,\n -2e-1 ]},{"values":${values}}]}`;

test('vectors keep their order and their numbers', () => {
  expect(readResponse('float', withSecond('[-0.5]')).data).toMatchObject([
    { index: 0, embedding: [1, -0.2] },
    { index: 1, embedding: [-0.5] },
  ]);
  expect(Buffer.from(readResponse('base64', withSecond('[-0.5]')).data[1].embedding, 'base64').readFloatLE()).toBe(
    -0.5,
  );
});

test.each([
  ...['[]', '[1,null]', '[null]', '"AAAA"', 'null', '{"start":0,"end":9}', '[1'].map(withSecond),
  '{"embeddings":[{"values":[1]}]}',
  '',
  '<html>',
])('the response %j is a failure', (text) => {
  for (const encoding of ['float', 'base64'] as const)
    expect(() => readResponse(encoding, text)).toThrow(/^The provider's answer/);
});
