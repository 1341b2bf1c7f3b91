import { join, resolve } from 'node:path';
import { CASES } from '../event-loop/cases';
import { Rig } from '../event-loop/rig';
import { ROOT } from '../paths';
import { markdownTable } from '../report/format';

/** The longest that one request may hold the event loop. */
const LIMIT_MS = 100;

export interface EventLoopFlags {
  /** A built checkout whose gateway is measured instead of this one's. */
  readonly checkout?: string;
}

/**
 * Sends each request whose name matches `filter`, one at a time, and prints the longest hold of the gateway's event loop
 * during each. Fails if a request does not succeed.
 */
export async function eventLoop(filter: string, { checkout = ROOT }: EventLoopFlags): Promise<number> {
  const cases = CASES.filter(({ name }) => new RegExp(filter, 'i').test(name));
  if (cases.length === 0) throw new Error(`No case matches "${filter}".`);
  const rig = await Rig.start(join(resolve(checkout), 'dist/apps/gateway/src/main.js'));
  const rows: string[][] = [];
  let [failed, over] = [0, 0];
  for (const one of cases) {
    console.error(`  ${one.name}`);
    const { status, holdMs, totalMs } = await rig.measure(one);
    failed += Number(status !== 200);
    over += Number(holdMs > LIMIT_MS);
    rows.push([one.name, `${status}`, holdMs.toFixed(0), totalMs.toFixed(0)]);
  }
  await rig.stop();
  console.log(markdownTable({ head: ['Case', 'Status', 'Longest hold ms', 'Request ms'], rows }));
  console.log(
    `\n${over} of ${cases.length} cases held the event loop for more than ${LIMIT_MS} ms, and ${failed} failed.`,
  );
  return Number(failed > 0);
}
