/** Sizes just under the default limits on a request, a non-streaming response and a stream event. */
export const [BODY_SIZE, RESPONSE_SIZE, EVENT_SIZE] = [32, 128, 16].map((mebibytes) => mebibytes * 2 ** 20 - 4096) as [
  number,
  number,
  number,
];

/** Just under the limit on the JSON values in a body that is parsed. */
const VALUES = 499_000;

/** Repeats a piece of JSON as often as fits into `size` bytes. */
export function fill(piece: string, size: number): string {
  return piece.repeat(Math.floor(size / Buffer.byteLength(piece)));
}

export function list(count: number, item: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => item(index)).join();
}

/** JSON values of about `size` bytes. */
export const prose = (size: number): string => `"${fill('Un café, s’il vous plaît. \\"Merci\\"\\n', size)}"`;
export const escapes = (size: number): string => `"${fill('\\u4e2d\\n\\"', size)}"`;
export const numbers = (size: number): string => `[${fill('0,', size)}0]`;
export const keys = (size: number): string => `{${fill('"a":{},', size)}"a":0}`;
export const nested = (size: number): string => `[${fill(`${'['.repeat(250)}${']'.repeat(250)},`, size)}0]`;

export const says = (content: string): string => `"messages":[{"role":"user","content":${content}}]`;
const HELLO = says('"Hello."');
const base64 = (): string => fill('QUJD', BODY_SIZE);
const turn = (index: number, content: string): string =>
  `{"role":"${index % 2 ? 'assistant' : 'user'}","content":${content}}`;
const tool = (index: number, properties: number): string =>
  `{"type":"function","function":{"name":"t${index}","parameters":{"type":"object","$defs":{"d":{"type":"object"}},"properties":{${list(properties, (i) => `"p${i}":{"anyOf":[{"$ref":"#/$defs/d"},{"const":1}]}`)}}}}}`;
const call = (index: number): string =>
  `{"role":"assistant","tool_calls":[{"id":"c.${index}","type":"function","function":{"name":"f","arguments":"{}"}}]},{"role":"tool","tool_call_id":"c.${index}","content":"x"}`;

/** The members of Chat requests at the limits. The first three are Messages requests too. */
export const SHAPES = {
  'one long text': () => says(prose(BODY_SIZE)),
  'tiny messages': () => `"messages":[${list(Math.floor(VALUES / 6) * 2 + 1, (i) => turn(i, '"x"'))}]`,
  'tiny parts': () => says(`[${list(Math.floor(VALUES / 3), () => '{"type":"text","text":"x"}')}]`),
  'one text of escapes': () => says(escapes(BODY_SIZE)),
  'medium messages': () => `"messages":[${list(100_001, (i) => turn(i, prose(300)))}]`,
  'tool calls': () => `"messages":[${turn(0, '"x"')},${list(Math.floor(VALUES / 14), call)}]`,
  'one huge schema': () => `${HELLO},"tools":[${tool(0, Math.floor(VALUES / 7))}]`,
  '4,096 tools': () => `${HELLO},"tools":[${list(4096, (i) => tool(i, 15))}]`,
  'an image': () => says(`[{"type":"image_url","image_url":{"url":"data:image/png;base64,${base64()}"}}]`),
  'a text file': () =>
    says(`[{"type":"file","file":{"filename":"a.txt","file_data":"data:text/plain;base64,${base64()}"}}]`),
  'e-mail addresses': () => says(`"${fill('ada@example.com ', BODY_SIZE / 4)}"`),
  numbers: () => `${HELLO},"x_ids":${numbers(BODY_SIZE)}`,
  keys: () => `${HELLO},"file_id":null,"x":${keys(BODY_SIZE)}`,
  'deep nesting': () => `${HELLO},"x":${nested(BODY_SIZE)}`,
  'a long user id': () => `${HELLO},"user":${prose(BODY_SIZE)}`,
  // The last two are the heaviest that are still handled on the event loop.
  'a schema of 7,000 values': () => `${HELLO},"tools":[${tool(0, 980)}]`,
  '1 MiB of arguments': () =>
    `"messages":[${turn(0, '"x"')},${call(0).replace('"{}"', () => JSON.stringify(`{"a":${prose(850_000)}}`))}]`,
} satisfies Record<string, () => string>;
