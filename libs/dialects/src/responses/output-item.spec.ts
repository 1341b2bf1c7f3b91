import { outputItem } from './output-item';

test("a shell command's words are text, whatever the model wrote", () => {
  const block: any = { type: 'call', id: 'c', name: 'shell', text: '{"command":["ls",1,{"toString":0}]}' };
  const names: any = { original: () => ({ kind: 'shell' }) };
  expect(JSON.parse(outputItem(block, '1', 'completed', names).json).action.command).toEqual([
    'ls',
    '1',
    '{"toString":0}',
  ]);
});
