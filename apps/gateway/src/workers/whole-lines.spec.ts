import { PassThrough, Writable } from 'node:stream';
import fc from 'fast-check';
import { copyWholeLines } from './whole-lines';

test("lines stay whole however the workers' writes are cut, and an unfinished one is dropped", async () => {
  const writes = fc.array(fc.tuple(fc.nat(1), fc.string({ unit: fc.constantFrom('é', 'x', '\n') })));
  await fc.assert(
    fc.asyncProperty(writes, async (given) => {
      const [workers, output] = [[new PassThrough(), new PassThrough()], new PassThrough()];
      const copied = Promise.all(workers.map((worker) => copyWholeLines(worker, output)));
      const received = output.toArray();
      const written = ['', ''];
      for (const [i, text] of given) {
        written[i] += text;
        for (const byte of Buffer.from(text)) workers[i]!.write(Buffer.of(byte));
      }
      for (const worker of workers) worker.end();
      await copied;
      output.end();
      const linesOf = (text: string) => text.split('\n').slice(0, -1);
      expect(linesOf(Buffer.concat(await received).toString()).sort()).toEqual(written.flatMap(linesOf).sort());
    }),
    { numRuns: 30 },
  );
});

test("a failed output closes the worker's, so that the worker counts its lines as dropped", async () => {
  const worker = new PassThrough();
  const copied = copyWholeLines(worker, new Writable({ write: (_bytes, _encoding, done) => done(new Error('EPIPE')) }));
  worker.write('line\n');
  await copied;
  expect(worker.destroyed).toBe(true);
});
