import { join, sql, type Insert, type Session } from '@sluice/storage';

/** Returns those of the model names that a provider has served under a wildcard. */
export async function findServedModels(session: Session, names: readonly string[]): Promise<string[]> {
  const query = sql`select model from sluice.served_models where model in (${join(names)})`;
  return (await session.rows<{ model: string }>(query)).map(({ model }) => model);
}

/** The names are sorted, so that replicas cannot deadlock. */
export function insertServedModels(names: readonly string[]): Insert {
  const rows = names.toSorted().map((name) => [name]);
  return { table: 'sluice.served_models', columns: ['model'], then: 'on conflict do nothing', rows };
}
