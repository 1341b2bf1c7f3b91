import { Deadlines } from './deadlines';

const START = 1000;
const open = () => new Deadlines(START, { receiveTimeout: 30_000, requestTimeout: 600_000 });

test('a body that has not arrived by the receive timeout is a 408', () => {
  const deadlines = open();
  expect(deadlines.check(START + 29_999, false)).toBeUndefined();
  expect(deadlines.check(START + 30_000, false)).toMatchObject({ status: 408, code: 'receive_timeout' });
});

test('time in which the gateway was not reading does not count against the client', () => {
  const deadlines = open();
  deadlines.extendReceive(START + 29_000);
  expect(deadlines.check(START + 58_999, false)).toBeUndefined();
  expect(deadlines.check(START + 59_000, false)?.code).toBe('receive_timeout');
});

test.each([true, false])('the request timeout runs from the end of the body (inconclusive: %s)', (inconclusive) => {
  const deadlines = open();
  deadlines.markReceived(START + 5000);
  expect(deadlines.check(START + 604_999, inconclusive)).toBeUndefined();
  expect(deadlines.check(START + 605_000, inconclusive)).toMatchObject({
    status: 504,
    code: 'request_timeout',
    inconclusive,
  });
});

test("an internal call's own timeout replaces the request timeout", () => {
  const deadlines = open();
  deadlines.markReceived(START, 2000);
  expect(deadlines.check(START + 2000, true)?.message).toMatch(/within 2s/);
});

test('no deadline applies once content has reached the client', () => {
  const deadlines = open();
  deadlines.markReceived(START);
  deadlines.clear();
  expect(deadlines.check(Number.MAX_SAFE_INTEGER, false)).toBeUndefined();
});

test('an upload lasts while its bytes keep coming, but no longer than a whole request', () => {
  const deadlines = open();
  deadlines.startUpload();
  deadlines.extendUpload(START + 100_000);
  expect(deadlines.current).toBe(START + 130_000);
  deadlines.extendUpload(START + 590_000);
  expect(deadlines.check(START + 600_000, false)?.code).toBe('receive_timeout');
});

test("an upload's fields do not start the request timeout, and its end does", () => {
  const deadlines = open();
  deadlines.startUpload();
  deadlines.markReceived(START + 10);
  expect(deadlines.receivedAt).toBeUndefined();
  deadlines.endUpload(START + 20_000);
  expect([deadlines.isUploading, deadlines.current]).toEqual([false, START + 620_000]);
});

test('overhead is the time since the body arrived, less the waits, and never negative', () => {
  const deadlines = open();
  expect(deadlines.overheadMs(START + 50)).toBeUndefined();
  deadlines.markReceived(START + 100);
  deadlines.addWait(400);
  expect([deadlines.overheadMs(START + 503), deadlines.overheadMs(START + 499)]).toEqual([3, 0]);
});
