/** Part of migration 7: the JSON lines that wait to be exported to S3. `object` is empty until one is chosen for them. */
export function addExports(name: string): string[] {
  return [
    `create table sluice.export_chunks (id ${name} primary key, dataset ${name} not null, day bigint not null,
      object ${name} not null, created_at bigint not null, leased_until bigint not null,
      line_count integer not null, size bigint not null, lines text not null)`,
    'create index export_chunks_by_object on sluice.export_chunks (dataset, object, id)',
    'create index export_chunks_by_age on sluice.export_chunks (dataset, created_at, line_count)',
  ];
}
