import { InvalidArgumentError, type Command } from 'commander';

/** A flag with this value clears its field. */
const NONE = 'none';

export interface PolicyFlags {
  readonly models?: string;
  readonly budget?: object | typeof NONE;
  readonly alerts?: number[];
  readonly [flag: string]: unknown;
}

/** Adds the flags that keys and teams share. */
export function withPolicyFlags(command: Command): Command {
  return command
    .option('--models <names>', 'names or patterns with commas between them; all; or none', (text) =>
      /^\s*(?:all|none)\s*$/i.test(text) ? text.trim().toLowerCase() : text,
    )
    .option('--rpm <n>', 'requests a minute, or none', count)
    .option('--tpm <n>', 'tokens a minute, or none', count)
    .option('--rpd <n>', 'requests a day, or none', count)
    .option('--tpd <n>', 'tokens a day, or none', count)
    .option('--max-concurrent <n>', 'requests at once, or none', count)
    .option('--budget <usd/period>', 'such as 500/month, by day, week, month or total; or none', budget)
    .option('--alerts <percentages>', 'with --budget, such as 50,90 (default: 80)', (text) =>
      text.split(',').map(Number),
    )
    .option('--guardrails <names>', 'with commas between them, or none', list)
    .option('--metadata <json>', 'a JSON object', json)
    .option('--blocked', 'refuse its requests')
    .option('--no-blocked', 'accept its requests again');
}

/** Builds the request body, which the admin API validates. `others` lists further flags whose fields have the same names. */
export function toBody(flags: PolicyFlags, others: readonly string[]): object {
  const { models, budget: given, alerts } = flags;
  if (alerts !== undefined && typeof given !== 'object') throw new InvalidArgumentError('--alerts needs --budget');
  const plain = ['rpm', 'tpm', 'rpd', 'tpd', 'maxConcurrent', 'guardrails', 'metadata', 'blocked', ...others].map(
    (flag): [string, unknown] => [
      flag.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      flags[flag] === NONE && flag !== 'name' ? null : flags[flag],
    ],
  );
  return {
    ...Object.fromEntries(plain),
    models: models === 'all' ? null : models === NONE ? [] : models?.split(',').map((name) => name.trim()),
    budget: given === NONE ? null : given && { ...given, alerts },
  };
}

export function count(text: string): number | typeof NONE {
  if (text === NONE) return NONE;
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a whole number, or none.');
}

export function list(text: string): string[] | typeof NONE {
  return text === NONE ? NONE : text.split(',').map((name) => name.trim());
}

function budget(text: string): object | typeof NONE {
  if (text === NONE) return NONE;
  const [, usd, period] = /^\$?(\d*\.?\d+)\/(\w+)$/.exec(text) ?? [];
  if (usd === undefined) throw new InvalidArgumentError('Expected dollars and a period, such as 500/month, or none.');
  if (/^[1-9]\d{0,2}\.\d{3}$/.test(usd))
    throw new InvalidArgumentError(`${usd} is unclear. Write ${usd.replace('.', '')} or ${usd}0.`);
  return { usd: Number(usd), period };
}

function json(text: string): unknown {
  try {
    return text === NONE ? NONE : JSON.parse(text);
  } catch {
    throw new InvalidArgumentError('Expected JSON, such as {"owner":"search"}.');
  }
}
