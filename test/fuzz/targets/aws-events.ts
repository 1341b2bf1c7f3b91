import assert from 'node:assert/strict';
import { crc32 } from 'node:zlib';
import { EventStreamFramer } from '@sluice/streaming';
import { frame, frameEveryWay } from '../framing';
import { dice, parsed } from '../input';

const header = (name: string, value: string) =>
  `${String.fromCharCode(name.length)}${name}\x07\0${String.fromCharCode(value.length)}${value}`;

/** No fuzzer guesses a checksum. So the input is frames between `|`, each its headers, `~` and its payload. */
export const seeds = [
  `${header(':message-type', 'event')}${header(':event-type', 'messageStop')}~{"stopReason":"end_turn"}|~{}`,
  `${header(':message-type', 'exception')}${header(':exception-type', 'throttling')}~{"message":"Slow \\"down\\""}`,
  `${header(':message-type', 'error')}${header(':error-code', 'Bad')}${header(':error-message', 'No')}~`,
];
export const words = ['|', '~', '\\', '\\u', '\n', '\xc3\xa9', '\x01a\x00', '\x01a\x04\0\0\0\x01'];

export function check(data: Buffer) {
  frameEveryWay(EventStreamFramer, data, 200);
  const parts = data.toString('latin1').split('|', 8);
  const frames = parts.map((part) => sealed(...part.split('~', 2)));
  const bytes = Buffer.concat(frames);
  const { events, failure } = frameEveryWay(EventStreamFramer, bytes, 200);
  assert.equal(failure === undefined, events.length === frames.length);
  for (const [i, { name, data: text }] of events.entries()) {
    const [headers, payload = ''] = parts[i]!.split('~', 2);
    if (name !== 'error') assert.equal(text, payload);
    else if (!headers!.includes(':event-type')) {
      assert.equal(typeof parsed(text)?.error.message, 'string', `a failure cannot be read: ${text}`);
      assert.equal(Buffer.from(text, 'latin1').toString('latin1'), text, 'a failure is not latin1');
    }
  }
  const at = dice(data)(bytes.length);
  bytes[at]! ^= 1;
  assert(frame(EventStreamFramer, [bytes], 200).events.length < frames.length, 'a damaged frame was delivered');
}

function sealed(headers = '', payload = '') {
  const bytes = Buffer.from(`${'\0'.repeat(12)}${headers}${payload}\0\0\0\0`, 'latin1');
  bytes.writeUInt32BE(bytes.length, 0);
  bytes.writeUInt32BE(headers.length, 4);
  bytes.writeUInt32BE(crc32(bytes.subarray(0, 8)), 8);
  bytes.writeUInt32BE(crc32(bytes.subarray(0, -4)), bytes.length - 4);
  return bytes;
}
