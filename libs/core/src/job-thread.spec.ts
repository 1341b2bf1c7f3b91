import { ByteList } from './byte-list';
import { invalidRequest } from './gateway-error';
import { JobThread, type ThreadJob } from './job-thread';

const WORKER = `
  const { parentPort } = require('node:worker_threads');
  parentPort.on('message', ({ bytes, input, reply }) => {
    if (input === 'crash') throw new Error('It broke.');
    if (input === 'ask' || input === 'spin') parentPort.postMessage({ question: 'ready?' });
    else parentPort.postMessage({ result: reply ?? Buffer.from(bytes).toString() });
    while (input === 'spin');
  });`;
const LEFT = invalidRequest('left', 'The client left.');

const thread = new JobThread(WORKER, 60_000, { eval: true });
afterAll(() => thread.stop());

const run = (text: string, more: Partial<ThreadJob> = {}) =>
  thread.run<string>({ lane: text.charAt(0), body: ByteList.of(Buffer.from(text)), ...more });

test('lanes take turns', async () => {
  const order: string[] = [];
  await Promise.all(['x', 'a1', 'a2', 'a3', 'b1'].map(async (text) => order.push(await run(text).result)));
  expect(order).toEqual(['x', 'a1', 'b1', 'a2', 'a3']);
});

test('a body of several large pieces arrives whole, and stays usable', async () => {
  const body = new ByteList();
  for (const letter of 'ab') body.push(Buffer.alloc(5 * 2 ** 20, letter));
  expect((await run('a', { body }).result) === body.join().toString()).toBe(true);
});

test('a worker gets the reply to its question', async () => {
  const onQuestion = (question: unknown) => Promise.resolve(`${String(question)} yes`);
  expect(await run('a', { input: 'ask', onQuestion }).result).toBe('ready? yes');
});

test('an abort stops a running job and removes a queued one, and the next job runs', async () => {
  const onStart = jest.fn();
  const endless = run('a', { input: 'spin', onQuestion: () => Promise.resolve(endless.abort(LEFT)) });
  const [queued, next] = [run('b', { onStart }), run('c')];
  queued.abort(LEFT);
  const results = await Promise.all(
    [endless, queued, next].map(({ result }) => result.catch((error: unknown) => error)),
  );
  expect(results).toEqual([LEFT, LEFT, 'c']);
  expect(onStart).not.toHaveBeenCalled();
});

test('a job that may not start, or that crashes its worker, fails alone', async () => {
  const onStart = () => {
    throw LEFT;
  };
  const jobs = [run('a', { onStart }), run('b', { input: 'crash' }), run('c')];
  const results = await Promise.all(jobs.map(({ result }) => result.catch(({ code }) => code)));
  expect(results).toEqual(['left', 'internal_error', 'c']);
});
