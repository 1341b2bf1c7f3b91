import type { RawMap, Report } from '@sluice/config';

/**
 * Entries of the catalog from one origin, by name and in the config file's schema. A source does its own I/O first, and
 * validates nothing: `buildCatalog` validates all sources together.
 */
export interface CatalogSource {
  readonly providers: RawMap;
  readonly models?: RawMap;
  readonly guardrails?: RawMap;
  readonly mcpServers?: RawMap;
  /**
   * True if the providers were discovered instead of declared. Each valid one serves the model `NAME/*` unless a source
   * declares that model, and an invalid one does not count as a provider that models can refer to.
   */
  readonly isDiscovered?: boolean;
  /** Records a problem in one of this source's entries, under a name that the operator will recognise. */
  readonly report: Report;
}

/** Returns a `Report` that passes each problem to the source that declared the entry, or else to the first source. */
export function reportInSource(sources: readonly CatalogSource[]): Report {
  return (path, problem) => {
    const [section, name] = path as readonly ['providers' | 'models' | 'guardrails', string];
    (sources.find((source) => source[section]?.has(name)) ?? sources[0])?.report(path, problem);
  };
}

/** Returns a model, in the config file's schema, that has a single target. */
export function servedBy(provider: string, model: string, price?: RawMap): RawMap {
  return new Map([['targets', [new Map(Object.entries({ provider, model, price }))]]]);
}
