import { ValidateBy } from 'class-validator';
import {
  Field,
  boolean,
  decimal,
  duration,
  mapping,
  readSection,
  text,
  type Kind,
  type Path,
  type RawMap,
  type Report,
} from '@sluice/config';
import type { CacheConfig } from '../snapshot';

const DEFAULT_TTL = 10 * 60_000;

export const cacheSwitch: Kind = {
  expected: 'true, false, or a mapping with the keys ttl and semantic',
  rules: [
    ValidateBy({
      name: 'cache',
      validator: { validate: (value) => typeof value === 'boolean' || value instanceof Map },
    }),
  ],
  fromText: boolean.fromText,
};

class CacheSection {
  @Field(duration(0)) ttl: number | undefined;
  @Field(mapping) semantic: RawMap | undefined;
}

class SemanticSection {
  @Field(text, 'required') model!: string;
  @Field(decimal(1)) threshold: number = 0.95;
  @Field(duration()) timeout: number = 2000;
}

/** Reads a model's `cache`. `sharedTtl` is the `cache_ttl` setting for all models, which is zero if that is off. */
export function readCache(
  given: RawMap | boolean | undefined,
  sharedTtl: number,
  path: Path,
  report: Report,
): CacheConfig | undefined {
  if (!(given ?? sharedTtl)) return undefined;
  const section = readSection(CacheSection, given instanceof Map ? given : new Map(), path, report);
  const semantic = section?.semantic && readSection(SemanticSection, section.semantic, [...path, 'semantic'], report);
  const ttl = section?.ttl ?? (sharedTtl || DEFAULT_TTL);
  return ttl === 0 ? undefined : { ttl, semantic };
}
