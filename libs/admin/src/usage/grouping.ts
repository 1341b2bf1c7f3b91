import { Satisfies } from '@sluice/config';

const PERIODS = ['hour', 'day', 'month'];

export function isPeriod(group: string): boolean {
  return PERIODS.includes(group);
}

/** Returns the names in a `group_by`. */
export function groupsOf<Group extends string>(text: string | undefined): Group[] {
  return (text?.split(',').map((name) => name.trim()) ?? []) as Group[];
}

/** Validates a `group_by`, which lists some of the `known` names, none twice, and at most one period. */
export function IsGrouping(known: readonly string[]): PropertyDecorator {
  const [periods, others] = [known.filter(isPeriod), known.filter((name) => !isPeriod(name))];
  const what = `any of ${others.join(', ')} and one of ${periods.slice(0, -1).join(', ')} and ${periods.at(-1)}, with commas between them`;
  return Satisfies(what, (text) => {
    const names = groupsOf(String(text));
    const kinds = new Set(names.map((name) => (isPeriod(name) ? 'time' : name)));
    return kinds.size === names.length && names.every((name) => known.includes(name));
  });
}
