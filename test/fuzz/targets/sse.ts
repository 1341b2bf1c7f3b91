import assert from 'node:assert/strict';
import { SseFramer, type SseEvent } from '@sluice/streaming';
import { frame, frameEveryWay } from '../framing';

export const seeds = [
  'data: {"a":1}\n\ndata: [DONE]\n\n',
  '\ufeff: hi\r\nevent: a\r\nid: 1\r\ndata:x\r\ndata\r\n\r\nretry: 1\rdata: é',
  '<html>\n\nerror: no\n',
];
export const words = ['data: ', 'event: ', '\n\n', '\r\n', '\r', '\xef\xbb\xbf', ':'];

const meaning = (events: SseEvent[]) => events.map(({ name, data }) => ({ name, data }));

export function check(bytes: Buffer) {
  frameEveryWay(SseFramer, bytes, 24);
  const { events } = frameEveryWay(SseFramer, bytes, 2 ** 20);
  assert.deepEqual(meaning(events), reference(bytes.toString('latin1')));
  const relayed = Buffer.from(events.map(({ text }) => text).join(''), 'latin1');
  assert.deepEqual(meaning(frame(SseFramer, [relayed], 2 ** 20).events), meaning(events));
}

/** The standard's reading, except that any line may have a byte-order mark, the last event needs no blank line, and an error needs no data. */
function reference(text: string) {
  const events = [];
  let [name, lines] = ['', [] as string[]];
  for (const marked of [...text.split(/\r\n|\r|\n/), '']) {
    const line = marked.replace(/^\xef\xbb\xbf/, '');
    const [, field, value] = /^([^:]*):? ?(.*)$/s.exec(line)!;
    if (field === 'data') lines.push(value!);
    if (field === 'event') name = value!;
    if (line !== '') continue;
    const data = lines.join('\n') || (name === 'error' ? '{}' : '');
    if (data !== '') events.push({ name, data });
    [name, lines] = ['', []];
  }
  return events;
}
