import type { Print } from './source';

const SECTIONS = ['Blocked', 'Blocked only in Sluice', 'Kept as in Sluice', 'Not imported', 'Notes'] as const;
const OUTCOMES = ['new', 'changed', 'unchanged'] as const;

export type Outcome = (typeof OUTCOMES)[number];
export type Kind = 'Teams' | 'Users' | 'Keys';

/** What an import did, or would do. */
export class Report {
  private readonly lines = new Map(SECTIONS.map((section) => [section, [] as string[]]));
  private readonly counts = new Map<string, number>();

  add(section: (typeof SECTIONS)[number], line: string): void {
    this.lines.get(section)?.push(line);
  }

  count(kind: Kind, outcome: Outcome | 'blocked' | 'spend'): void {
    this.counts.set(`${kind} ${outcome}`, this.counted(kind, outcome) + 1);
  }

  print(print: Print): void {
    for (const [section, lines] of this.lines) {
      if (lines.length > 0) for (const line of ['', `${section}:`]) print(line);
      // Names come from users, and a terminal would act on any control characters in them.
      for (const line of lines) print(`  ${line.replace(/\p{Cc}/gu, '\ufffd')}`);
    }
    print('');
    for (const kind of ['Teams', 'Users', 'Keys'] as const) {
      const outcomes = OUTCOMES.map((outcome) => `${this.counted(kind, outcome)} ${outcome}`).join(', ');
      print(
        `${kind}: ${outcomes}. Blocked: ${this.counted(kind, 'blocked')}. With spend to add: ${this.counted(kind, 'spend')}.`,
      );
    }
  }

  private counted(kind: Kind, outcome: string): number {
    return this.counts.get(`${kind} ${outcome}`) ?? 0;
  }
}
