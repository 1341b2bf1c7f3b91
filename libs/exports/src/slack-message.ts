import { formatUsd } from '@sluice/core';

/** The fields of a budget's alert that a message shows. */
interface BudgetAlert {
  readonly holder: string;
  readonly id: string;
  readonly name: string | undefined;
  readonly model?: string;
  readonly percent: number | null;
  readonly budget_usd: number;
  readonly spent_usd: number;
  readonly resets_at: string | null;
}

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Converts an alert's body to one for Slack's incoming webhooks. Names are escaped, so that none can mention a channel. */
export function slackMessage(body: string): string {
  const { data } = JSON.parse(body) as { data: BudgetAlert };
  const dollars = (usd: number): string => `$${formatUsd(Math.round(usd * 1e9))}`;
  const what = data.percent === null ? 'had a request refused by' : `has reached ${data.percent}% of`;
  const scope = data.model === undefined ? '' : ` for ${data.model}`;
  const text =
    `The ${data.holder} "${data.name || data.id}" ${what} its budget of ${dollars(data.budget_usd)}${scope}. ` +
    `It has spent ${dollars(data.spent_usd)}.${data.resets_at === null ? '' : ` The budget resets at ${data.resets_at}.`}`;
  return JSON.stringify({ text: text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? ''), mrkdwn: false });
}
