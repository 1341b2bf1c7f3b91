import type { FactRow } from '@sluice/model-facts';

/** The suspect changes in an update: a description for each model, by the name that `nameOf` gives it. */
export type SuspectChanges = Map<string, string>;

export function nameOf(host: string | undefined, model: string): string {
  return `${host ?? '*'}/${model.toLowerCase()}`;
}

export function namesOf({ hosts = ['*'], models }: FactRow): string[] {
  return hosts.flatMap((host) => models.map((model) => nameOf(host, model)));
}

/** Returns the next rows, in which each held model has its previous rows in place of its new ones. */
export function holdBack(previous: readonly FactRow[], next: readonly FactRow[], held: SuspectChanges): FactRow[] {
  const isAffected = (row: FactRow): boolean => namesOf(row).some((name) => held.has(name));
  const kept = new Map<string, FactRow[]>();
  for (const row of previous.filter(isAffected).flatMap(split))
    for (const name of namesOf(row)) kept.set(name, [...(kept.get(name) ?? []), row]);
  const take = (name: string): FactRow[] => {
    const rows = kept.get(name) ?? [];
    kept.delete(name);
    return rows;
  };
  const replace = (row: FactRow): FactRow[] => namesOf(row).flatMap((name) => (held.has(name) ? take(name) : row));
  const rows = next.flatMap((row) => (isAffected(row) ? split(row).flatMap(replace) : row));
  return [...rows, ...[...held.keys()].flatMap(take)];
}

/** Returns one row for each pair of a host and a model. */
function split(row: FactRow): FactRow[] {
  return (row.hosts ?? [undefined]).flatMap((host) =>
    row.models.map((model) => ({ ...row, hosts: host === undefined ? undefined : [host], models: [model] })),
  );
}
