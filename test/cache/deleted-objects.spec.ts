import { toFile } from 'openai';
import { EMBEDDED, type Deployment } from '../support/deployment';
import { refused, startOn, tenant } from '../support/fake-deployment';

let d: Deployment;

beforeAll(async () => {
  ({ d } = await startOn(EMBEDDED, (a) => ({
    config: {
      providers: { a: a.config },
      models: { m: { targets: [{ provider: 'a', model: 'gpt-4o' }], cache: true } },
    },
  })));
});

async function asker() {
  const { openai } = await tenant(d);
  const ask = async (fields: object = {}) => {
    const { data, response } = await openai.responses.create({ model: 'm', input: 'Hi', ...fields }).withResponse();
    return { id: data.id, cache: response.headers.get('x-sluice-cache') };
  };
  return { openai, ask };
}

test('a stored response that has been deleted is not served from the cache', async () => {
  const { openai, ask } = await asker();
  const { id } = await ask();
  expect(await ask()).toEqual({ id, cache: 'hit' });
  await openai.responses.delete(id);
  expect((await ask()).cache).toBe('miss');
});

test('nor is a response that continues a deleted one', async () => {
  const { openai, ask } = await asker();
  const next = { previous_response_id: (await ask()).id, store: false };
  expect([(await ask(next)).cache, (await ask(next)).cache]).toEqual(['miss', 'hit']);
  await openai.responses.delete(next.previous_response_id);
  expect((await ask(next)).cache).toBe('miss');
});

test('nor is a response that was made from a deleted file', async () => {
  const { openai, ask } = await asker();
  const { id } = await openai.files.create({ file: await toFile(Buffer.from('text'), 'a.pdf'), purpose: 'user_data' });
  const fields = { input: [{ role: 'user', content: [{ type: 'input_file', file_id: id }] }], store: false };
  expect([(await ask(fields)).cache, (await ask(fields)).cache]).toEqual(['miss', 'hit']);
  await openai.files.delete(id);
  expect(await refused(ask(fields))).toBe('404 file_not_found');
});
