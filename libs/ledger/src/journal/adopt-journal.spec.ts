import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { adoptJournal } from './adopt-journal';
import { HEADER } from './format';
import { Journal } from './journal';

test("a former worker's finished requests come before its open ones, and survive another restart", () => {
  const root = mkdtempSync(join(tmpdir(), 'sluice-test-'));
  const [own, former] = [join(root, 'own'), join(root, 'former')];
  const [mine, finished, open, later] = ['{"id":"a"}', '{"id":"b","cost":2}', '{"id":"b","cost":1}', '{"id":"c"}'];
  mkdirSync(former);
  writeFileSync(join(former, '000000000001.jsonl'), `${HEADER}${finished}\n`);
  writeFileSync(join(former, 'open.jsonl'), `${HEADER}${open}\n`);
  const journal = new Journal(own);
  const write = (line: string) => (journal.append(line), journal.commit());

  write(mine);
  adoptJournal(journal, former);
  write(later);
  journal.closeSegment();

  const reopened = new Journal(own);
  expect(reopened.segments.flatMap((segment) => reopened.read(segment))).toEqual([mine, finished, open, later]);
  expect([journal.bytes, readdirSync(former)]).toEqual([reopened.bytes, []]);
  rmSync(root, { recursive: true });
});
