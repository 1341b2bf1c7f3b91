import { GatewayError, type Endpoint } from '@sluice/core';
import { CLIENT_DIALECTS, dialectOfRequest, eventFormatOf, readTextEvent } from '.';

test.each([
  ['/v1/nothing', {}, 'chat'],
  ['/v1/messages/batches', {}, 'messages'],
  ['/v1/v1/messages', {}, 'messages'],
  ['/v1/nothing', { 'anthropic-version': '2023-06-01' }, 'messages'],
])('an unrouted request to %s with the headers %j gets %s errors', (url, headers, name) => {
  expect(dialectOfRequest(url, headers).name).toBe(name);
});

test.each([
  [{ message: 'Busy.' }, 'Busy. Please try again in 2s.'],
  [{ message: 'Please try again in 5s.', statesRetryDelay: true }, 'Please try again in 5s.'],
])('a failed Responses stream states the retry delay once (%j)', (fields, expected) => {
  const error = new GatewayError({ kind: 'rate_limit', status: 429, code: 'busy', retryAfterMs: 1500, ...fields });
  const failed = CLIENT_DIALECTS.responses.errorEvent(error, 'id').split('data: ').at(-1) as string;
  expect(JSON.parse(failed)).toMatchObject({ response: { error: { message: expected } } });
});

const paths = (endpoint: Endpoint, event: object) => {
  const { pieces, others } = readTextEvent(Buffer.from(JSON.stringify(event)), eventFormatOf(endpoint));
  return { pieces: pieces.map(({ location }) => location.path), others: others.map(({ path }) => path) };
};

test.each<[Endpoint, object, string]>([
  ['completions', { choices: [{ text: 'Hi' }] }, 'choices.0.text'],
  ['transcriptions', { choices: [{ delta: { content: 'Hi' } }] }, 'choices.0.delta.content'],
  ['transcriptions', { type: 'transcript.text.delta', delta: 'Hi' }, 'delta'],
])('a %s stream continues its text in %j', (endpoint, event, path) => {
  expect(paths(endpoint, event)).toEqual({ pieces: [path], others: [] });
});

test("the text in an event of another dialect's shape is still found", () => {
  expect(paths('messages', { choices: [{ text: 'Hi' }] })).toEqual({ pieces: [], others: ['choices.0.text'] });
});
