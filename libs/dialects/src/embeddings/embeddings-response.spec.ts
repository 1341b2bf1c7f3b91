import { ByteList } from '@sluice/core';
import { readEmbeddingsResponse } from './embeddings-response';

test.each([
  ['{"data":[{"embedding":[1e39]}]}', 'base64', 1, 'is not a list of numbers'],
  ['{"data":[{"embedding":[-1e999]}]}', 'base64', 1, 'is not a list of numbers'],
  ['{"data":[{"embedding":"A"}]}', 'float', 1, 'is not a list of numbers'],
  ['{"data":[{"embedding":[1]}],"data":[{"embedding":[2]}]}', 'float', 2, 'has "data" twice'],
  ['{"data":[{"embedding":[1]}],"data":null}', 'float', 1, 'has "data" twice'],
] as const)('%s is not a valid response in %s', (text, encoding, count, problem) => {
  const expected = { count, encoding, estimatedInputTokens: 1 };
  const { failure } = readEmbeddingsResponse(ByteList.of(Buffer.from(text)), expected, {} as any);
  expect(failure?.message).toContain(problem);
});
