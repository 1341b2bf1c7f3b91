import { Dropped } from '../neutral/dropped';
import { repairHistory } from './repair-history';

test('each call ends up with exactly one result', () => {
  const result = (id: string, content: unknown) => ({ role: 'tool', tool_call_id: id, content });
  const calls = { role: 'assistant', tool_calls: [{ id: 'a' }, { id: 'b' }] };
  const dropped = new Dropped();
  const messages = [
    calls,
    result('a', 'old'),
    result('a', 'new'),
    result('c', 'stray'),
    { role: 'user', content: ' ' },
  ];
  expect(repairHistory({ messages }, dropped).messages).toEqual([
    calls,
    result('a', 'new'),
    result('b', expect.stringContaining('no result')),
    { role: 'user', content: '.' },
  ]);
  expect(dropped.header).toBe('tool_result, empty_content, missing_tool_result');
});
