import { setTimeout as sleep } from 'node:timers/promises';
import type { RepricingView } from '@sluice/admin';
import { InvalidArgumentError, type Command } from 'commander';
import { listCommand, listing } from './account-commands';
import type { AdminClient } from './admin-client';
import { segment } from './names';
import { details, dollars, printable } from './print';
import { remote } from './remote';
import { withRangeFlags } from './report-flags';

const POLL_MS = 1000;

interface RepricingFlags {
  readonly reason?: string;
  readonly dryRun?: boolean;
  readonly wait?: boolean;
}

export function addRepricingCommands(repricings: Command): void {
  remote(
    listCommand(repricings, 'repricing'),
    (client) => client.all<RepricingView>('repricings', {}),
    listing((view) => {
      const { id, status, from, to, model, changed_requests, reason } = view;
      return { id, status, from, to, model, changed_requests, difference_usd: dollars(view.difference_usd), reason };
    }, 'There are no repricings.'),
  );
  remote(
    withRangeFlags(repricings.command('create').description("apply today's prices to past requests"), true)
      .option('--reason <text>', 'why, for the audit trail; a dry run needs none')
      .option('--model <name>', "only this model's requests")
      .option('--dry-run', 'compute the figures, and change nothing')
      .option('--no-wait', 'do not follow its progress'),
    async (client, { dryRun, wait, reason = dryRun ? 'Dry run' : undefined, ...range }: RepricingFlags) => {
      if (reason === undefined) throw new InvalidArgumentError('give a --reason, or try it with --dry-run');
      const started = await client.json<RepricingView>('POST', 'repricings', {}, { ...range, reason, dry_run: dryRun });
      return wait ? follow(client, started) : started;
    },
    show,
  );
  remote(
    repricings.command('show <id>').description('show a repricing').option('--wait', 'follow its progress to the end'),
    async (client, { wait }: RepricingFlags, id) => {
      const view = await read(client, id);
      return wait ? follow(client, view) : view;
    },
    show,
  );
}

function read(client: AdminClient, id: string): Promise<RepricingView> {
  return client.json('GET', `repricings/${segment(id)}`);
}

/** Reports progress on standard error until the repricing has completed. */
async function follow(client: AdminClient, view: RepricingView): Promise<RepricingView> {
  const report = (text: string): void => console.error(printable(text));
  if (view.status === 'running')
    report(`The repricing goes on if this command ends. "sluice repricings show ${view.id} --wait" follows it again.`);
  for (let reported: string | undefined; view.status === 'running'; view = await read(client, view.id)) {
    if (view.completed_until !== reported)
      report(`Up to ${view.completed_until}: ${view.requests} requests examined, ${view.changed_requests} changed.`);
    reported = view.completed_until;
    await sleep(POLL_MS);
  }
  return view;
}

function show(view: RepricingView): string {
  const skipped = Object.entries(view.skipped).flatMap(([why, count]) => (count === 0 ? [] : `${why}=${count}`));
  const shown = details({
    ...view,
    skipped,
    cost_before_usd: dollars(view.cost_before_usd),
    cost_after_usd: dollars(view.cost_after_usd),
    difference_usd: dollars(view.difference_usd),
  });
  const notes = [
    view.status === 'running' ? `\nIt is still running, so the figures end at ${view.completed_until}.` : '',
    view.dry_run ? '\nThis is a dry run, so nothing has changed.' : '',
  ];
  return shown + notes.join('');
}
