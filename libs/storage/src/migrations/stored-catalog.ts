/** Part of migration 7: the providers, models and drains that are stored in the database, with their history. */
export function addStoredCatalog(name: string): string[] {
  return [
    `create table sluice.catalog_versions (version bigint primary key, time bigint not null, actor text not null,
      action text not null, changes text not null)`,
    `create table sluice.catalog_entries (kind ${name} not null, name ${name} not null, version bigint not null,
      replaced_in bigint, fields text not null, credentials text, annotations text, primary key (kind, name, version))`,
  ];
}
