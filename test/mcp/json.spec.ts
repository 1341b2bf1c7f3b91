import { Json } from '../../libs/mcp/src/protocol/json';
import { dice } from '../fuzz/input';

const STRINGS = ['""', '"a"', '"\\u0061"', '"é😀"', '"\\ud800"', '"\\"\\\\\\n"', '"b"', `"${'é'.repeat(600)}"`];
const SCALARS = [...STRINGS, 'null', 'true', 'false', '0', '-1.50', '1e3'];

test('random reads and edits agree with JSON.parse', () => {
  const roll = dice(Buffer.from('json'));
  const pick = (from: string[]) => from[roll(from.length)]!;
  const generate = (depth: number): string => {
    const kind = depth === 0 ? 0 : roll(4);
    if (kind === 0) return pick(SCALARS);
    const parts = Array.from({ length: roll(4) }, () => pick(['', ' ', '\r\n']) + generate(depth - 1));
    return kind === 1 ? `[${parts.join()}]` : `{${parts.map((part) => `${pick(STRINGS)} :${part}`).join()} }`;
  };
  const edit = (json: Json, model: any): void => {
    if (json.type === 'string') expect(json.string).toBe(model);
    if (roll(4) === 0) return;
    json.items.forEach((item, i) => edit(item, model[i]));
    for (const [name, member] of json.members) edit(member, model[name]);
    if (json.type !== 'object' || roll(2) === 0) return;
    const [name, text, how] = [JSON.parse(pick(STRINGS)), generate(2), roll(3)];
    json.set(name, [undefined, JSON.parse(text), Json.parse(Buffer.from(text))][how]);
    if (how === 0) delete model[name];
    else edit(json.get(name)!, (model[name] = JSON.parse(text)));
  };
  for (let i = 0; i < 2000; i++) {
    const text = generate(4);
    const json = text.startsWith('{') && roll(3) === 0 ? Json.ofText(text) : Json.parse(Buffer.from(` ${text}\n`));
    const model = JSON.parse(text);
    edit(json, model);
    expect([json.value, json.copy().value, JSON.parse(json.toBuffer().toString())]).toEqual([model, model, model]);
  }
});
