import type { Print } from './source';

const SECTIONS = ['Blocked', 'Blocked only in Sluice', 'Kept as in Sluice', 'Not imported', 'Notes'] as const;
const OUTCOMES = ['new', 'changed', 'unchanged'] as const;
const KINDS = ['Teams', 'Users', 'Members', 'Budgets', 'Customers', 'Tags', 'Organization', 'Keys'] as const;
/** The most lines about customers and their budgets in one section, since there can be millions. */
const MAX_BULK_LINES = 1000;

export type Section = (typeof SECTIONS)[number];
export type Outcome = (typeof OUTCOMES)[number];
export type Kind = (typeof KINDS)[number];

/** What an import did, or would do. */
export class Report {
  private readonly lines = new Map(SECTIONS.map((section) => [section, [] as string[]]));
  private readonly counts = new Map<string, number>();

  add(section: Section, line: string, kind?: Kind): void {
    if (kind === 'Customers' || kind === 'Budgets') {
      this.counts.set(section, (this.counts.get(section) ?? 0) + 1);
      if (this.omitted(section) > 0) return;
    }
    this.lines.get(section)?.push(line);
  }

  count(kind: Kind, outcome: Outcome | 'blocked' | 'spend'): void {
    this.counts.set(`${kind} ${outcome}`, this.counted(kind, outcome) + 1);
  }

  countModel(outcome: Outcome | 'skipped'): void {
    this.counts.set(`Models ${outcome}`, this.counted('Models', outcome) + 1);
  }

  print(print: Print): void {
    for (const [section, lines] of this.lines) {
      if (lines.length > 0) for (const line of ['', `${section}:`]) print(line);
      // Names come from users, and a terminal would act on any control characters in them.
      for (const line of lines) print(`  ${line.replace(/\p{Cc}/gu, '\ufffd')}`);
      if (this.omitted(section) > 0) print(`  Further lines about customers and budgets: ${this.omitted(section)}`);
    }
    print('');
    const models = OUTCOMES.map((outcome) => `${this.counted('Models', outcome)} ${outcome}`).join(', ');
    print(`Model deployments: ${models}. Not imported: ${this.counted('Models', 'skipped')}.`);
    for (const kind of KINDS.filter((name) => name !== 'Organization')) {
      const outcomes = OUTCOMES.map((outcome) => `${this.counted(kind, outcome)} ${outcome}`).join(', ');
      print(
        `${kind}: ${outcomes}. Blocked: ${this.counted(kind, 'blocked')}. With spend to add: ${this.counted(kind, 'spend')}.`,
      );
    }
    if (this.counted('Organization', 'spend') > 0) print('Organization: proxy-wide spend to add.');
  }

  private omitted(section: Section): number {
    return (this.counts.get(section) ?? 0) - MAX_BULK_LINES;
  }

  private counted(kind: Kind | 'Models', outcome: string): number {
    return this.counts.get(`${kind} ${outcome}`) ?? 0;
  }
}
