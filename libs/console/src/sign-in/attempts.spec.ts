import { Attempts } from './attempts';

const from = (peer: string, client = '') => ({ peer, client });
const failing = (times: number, source: (i: number) => ReturnType<typeof from>, attempts = new Attempts()) => {
  for (let i = 0; i < times; i++) attempts.fail(source(i), 0);
  return attempts;
};

test('ten wrong keys stop one client, and only for the rest of the minute', () => {
  const attempts = failing(9, () => from('proxy', 'a'));
  attempts.check(from('proxy', 'a'), 1);
  attempts.fail(from('proxy', 'a'), 30_000);
  expect(() => attempts.check(from('proxy', 'a'), 59_000)).toThrow('Try again in 1 s');
  attempts.check(from('proxy', 'b'), 59_000);
  attempts.check(from('proxy', 'a'), 60_000);
  for (let i = 0; i < 10; i++) attempts.fail(from('proxy', 'a'), 60_000);
  expect(() => attempts.check(from('proxy', 'a'), 60_000)).toThrow('Try again in 60 s');
});

test('a peer that makes up its clients is stopped too, and no other peer is', () => {
  const attempts = failing(100, (i) => from('liar', `${i}`));
  expect(() => attempts.check(from('liar', 'new'), 1)).toThrow('Too many');
  attempts.check(from('other'), 1);
});

test('a flood of addresses pushes out the oldest', () => {
  const attempts = failing(10, () => from('first'));
  expect(() => attempts.check(from('first'), 1)).toThrow('Too many');
  failing(5000, (i) => from(`${i}`), attempts).check(from('first'), 1);
});
