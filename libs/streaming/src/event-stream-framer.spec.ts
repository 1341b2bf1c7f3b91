import { EventStreamCodec } from '@smithy/core/event-streams';
import { EventStreamFramer } from './event-stream-framer';

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

function failureOf(payload: string, words = 'From the header') {
  const given = { ':message-type': 'error', ':error-code': words, ':error-message': words };
  const headers = Object.entries(given).map(([name, value]) => [name, { type: 'string', value }]);
  const bytes = codec.encode({ headers: Object.fromEntries(headers), body: Buffer.from(payload) });
  let text = '';
  new EventStreamFramer(1000, { event: ({ data }) => (text = data), stray: () => undefined }).push(Buffer.from(bytes));
  return JSON.parse(Buffer.from(text, 'latin1').toString()).error;
}

test.each([
  ['{"Message":"é \\"\\u00e9\\"\\n"}', 'é "é"\n'],
  ['{"message":"a\nb"}', 'From the header'],
  ['{"message":"\\x"}', 'From the header'],
  ['{"message":"\\u12"}', 'From the header'],
])('a failure with the payload %j keeps its kind', (payload, message) => {
  expect(failureOf(payload)).toEqual({ type: 'From the header', message });
});

test("a failure's headers keep their characters", () => {
  expect(failureOf('', 'é Ģ 😀')).toEqual({ type: 'é Ģ 😀', message: 'é Ģ 😀' });
});
