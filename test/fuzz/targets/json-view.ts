import assert from 'node:assert/strict';
import { JsonView } from '../../../libs/guardrails/src/json-view';
import { MARKS, dice, parsed, reshape } from '../input';

export const seeds = [
  '{"a":"x\\n\\u00e9\\"y","b":[12345,-1.5e3,true,null]}',
  ' [1] {"a":"\\x"} [word] text',
  `[${'1234567890'.repeat(6)}]`,
];
export const words = [...MARKS, '\\u', '\\ud83d', '\\\\', 'false'];

export function check(data: Buffer) {
  const text = reshape(data).toString();
  const roll = dice(data);
  const decoded = new JsonView().push(text, true);

  const view = new JsonView();
  let [seen, kept, given] = ['', '', 0];
  for (let at = 0; at < text.length;) {
    seen += view.push(text.slice(at, (at += roll(8))), false);
    const length = roll(seen.length - given + 1);
    kept += view.keep(length);
    given += length;
  }
  seen += view.push('', true);
  assert.equal(seen, decoded, 'the view depends on the pieces');
  assert.equal(kept + view.keep(seen.length - given), text, 'text that was kept has changed');

  if (!/^[[{].*[\]}]$/s.test(text) || parsed(text) === undefined) return;
  assert.equal(
    decoded,
    text.replace(/\\(?:u....|.)/g, (escape) => JSON.parse(`"${escape}"`)),
  );
  const edited = new JsonView();
  let output = '';
  for (let left = edited.push(text, true).length; left > 0;) {
    const length = Math.min(1 + roll(12), left);
    output += roll(2) === 0 ? edited.keep(length) : edited.replace(length, '["\\]');
    left -= length;
  }
  assert(parsed(output) !== undefined, `a replacement broke the JSON: ${output}`);
}
