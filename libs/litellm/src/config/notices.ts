/** Collects a translation's warnings for the operator. Warnings with the same statement share a line. */
export class Notices {
  private readonly subjects = new Map<string, Set<string>>();

  /** The statements about settings that are not applied. */
  readonly lost: string[] = [];

  add(subject: string, statement: string): void {
    this.subjects.set(statement, (this.subjects.get(statement) ?? new Set<string>()).add(subject));
  }

  notApplied(subject: string, reason: string): void {
    this.add(subject, `not applied, because ${reason}`);
    this.lost.push(`${subject}: not applied, because ${reason}.`);
  }

  get lines(): string[] {
    return [...this.subjects].map(([statement, subjects]) => `${[...subjects].join(', ')}: ${statement}.`);
  }
}
