import { hasOutput } from './has-output';

const bodies = (text: string) => [
  { choices: [{ message: { role: 'assistant', content: text, reasoning_content: 'Hm.', tool_calls: [] } }] },
  {
    content: [
      { type: 'thinking', thinking: 'Hm.' },
      { type: 'text', text },
    ],
  },
  { output: [{ type: 'reasoning' }, { type: 'message', content: [{ type: 'output_text', text }] }] },
];
const events = (text: string) => [
  { choices: [{ delta: { content: text } }] },
  { type: 'content_block_delta', delta: { type: 'text_delta', text } },
  { type: 'response.output_text.delta', delta: text },
];

test.each([
  [' \n', false],
  ['Hi', true],
])('the text %j is output: %s', (text, expected) => {
  for (const body of bodies(text)) expect(hasOutput(JSON.stringify(body), false)).toBe(expected);
  for (const event of events(text)) expect(hasOutput(`data: ${JSON.stringify(event)}\n\n`, true)).toBe(expected);
});

test('tool calls and embeddings are output', () => {
  for (const body of [
    { choices: [{ message: { tool_calls: [{}] } }] },
    { content: [{ type: 'tool_use' }] },
    { data: [] },
  ])
    expect(hasOutput(JSON.stringify(body), false)).toBe(true);
});
