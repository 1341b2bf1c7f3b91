import { hash } from 'node:crypto';
import {
  Field,
  decimal,
  integer,
  isMap,
  mapping,
  readSection,
  type Path,
  type Raw,
  type RawMap,
  type Report,
} from '@sluice/config';
import { completeTier, toRate, type Counts, type Price, type Rates, type TokenRates } from '@sluice/core';

const MAX_DOLLARS = 100_000;
const dollars = decimal(MAX_DOLLARS);

const MEDIA = [
  'audioInput',
  'audioOutput',
  'audioCacheRead',
  'imageInput',
  'imageCacheRead',
  'imageOutput',
  'videoInput',
  'videoOutput',
] as const;

/** Rates in dollars per million tokens. */
class RatesSection {
  @Field(dollars) input: number | undefined;
  @Field(dollars) output: number | undefined;
  @Field(dollars) reasoning: number | undefined;
  @Field(dollars) cacheRead: number | undefined;
  @Field(dollars) cacheWrite: number | undefined;
  @Field(dollars) cacheWriteHour: number | undefined;
  @Field(mapping) cacheWriteTtl: RawMap | undefined;
  @Field(dollars) audioInput: number | undefined;
  @Field(dollars) audioOutput: number | undefined;
  @Field(dollars) audioCacheRead: number | undefined;
  @Field(dollars) imageInput: number | undefined;
  @Field(dollars) imageCacheRead: number | undefined;
  @Field(dollars) imageOutput: number | undefined;
  @Field(dollars) videoInput: number | undefined;
  @Field(dollars) videoOutput: number | undefined;
}

class PriceSection extends RatesSection {
  @Field(mapping) longContext: RawMap | undefined;
  /** `request`, `image` and `audioMinute` are prices for one unit, and `characters` is for a million. */
  @Field(dollars) request: number | undefined;
  @Field(dollars) image: number | undefined;
  @Field(dollars) audioMinute: number | undefined;
  @Field(dollars) characters: number | undefined;
  @Field(decimal(1)) batchFactor: number | undefined;
  @Field(mapping) tools: RawMap | undefined;
  @Field(mapping) tiers: RawMap | undefined;
  @Field(mapping) models: RawMap | undefined;
}

class LongContextSection extends RatesSection {
  @Field(integer(1, 1_000_000_000), 'required') above!: number;
}

class TierSection extends RatesSection {
  @Field(mapping) longContext: RawMap | undefined;
}

class FactorSection {
  @Field(decimal(1000), 'required') factor!: number;
}

/** A price that has only these keys adds to the list price instead of replacing it. */
const ADDITIONS = /^(?:tools|tiers|models|cache_write_ttl|(?:audio|image|video)_(?:input|output|cache_read))$/;

export function readPrice(raw: RawMap, path: Path, report: Report): Price | undefined {
  const section = readSection(PriceSection, raw, path, report);
  if (section === undefined) return undefined;
  const { input, batchFactor } = section;
  const request = toRate(section.request ?? 0) * 1e6;
  const units = unitRates(section);
  const extendsList = raw.size > 0 && [...raw.keys()].every((key) => ADDITIONS.test(key));
  if (!extendsList && (section.output !== undefined || (units ?? section.request) === undefined))
    requireRates(section, ['input'], path, report);
  const rates = tokenRates(section, request, path, report);
  const price = {
    ...rates,
    units,
    tokenless: input === undefined || undefined,
    batchFactor,
    tools: readEach(section.tools, [...path, 'tools'], (given, at) => readRate(given, at, report, 1e6)),
    tiers: readEach(section.tiers, [...path, 'tiers'], (given, at) => readTier(given, rates, at, report)),
    models: readEach(section.models, [...path, 'models'], (given, at) => readModelPrice(given, at, report)),
    extendsList: extendsList || undefined,
  };
  // `unknown` follows from which keys were given, and is left out so that stored rows keep matching their price.
  const text = JSON.stringify(price, (key, value: unknown) => (key === 'unknown' ? undefined : value));
  return { ...price, version: `config:${hash('sha256', text).slice(0, 8)}` };
}

function tokenRates(section: TierSection, request: number, path: Path, report: Report): TokenRates {
  const at = [...path, 'long_context'];
  const long = section.longContext && readSection(LongContextSection, section.longContext, at, report);
  if (long !== undefined) requireRates(long, ['input', 'output'], at, report);
  const longContext = long ? [{ above: long.above, ...toRates(long, request, at, report) }] : [];
  return { ...toRates(section, request, path, report), longContext };
}

function readTier(raw: Raw, standard: TokenRates, path: Path, report: Report): TokenRates | number | undefined {
  if (/^(?:default|standard|auto|batch)$/.test(String(path.at(-1))))
    report(
      path,
      'is not a tier with rates of its own. Give the standard rates beside tiers, and use batch_factor for batches',
    );
  if (!isMap(raw)) return void report(path, 'expected { factor: NUMBER }, or rates such as { input: 5, output: 30 }');
  if (raw.has('factor')) return readSection(FactorSection, raw, path, report)?.factor;
  const section = readSection(TierSection, raw, path, report);
  if (section === undefined) return undefined;
  requireRates(section, ['input'], path, report);
  return completeTier(standard, tokenRates(section, standard.request, path, report));
}

function readModelPrice(raw: Raw, path: Path, report: Report): Price | undefined {
  if (!isMap(raw)) return void report(path, 'expected a price, such as { input: 5, output: 25 }');
  const price = readPrice(raw, path, report);
  if (price?.extendsList) report([...path, 'input'], `missing; expected ${dollars.expected}`);
  return price;
}

function requireRates(section: RatesSection, keys: readonly ('input' | 'output')[], path: Path, report: Report): void {
  for (const key of keys)
    if (section[key] === undefined) report([...path, key], `missing; expected ${dollars.expected}`);
}

/**
 * Reads a mapping whose keys the operator chooses. The keys are lower-cased, because names in responses are compared in
 * lower case.
 */
function readEach<T>(
  raw: RawMap | undefined,
  path: Path,
  read: (given: Raw, path: Path) => T | undefined,
): Record<string, T> | undefined {
  if (raw === undefined) return undefined;
  const entries = [...raw].flatMap(([key, given]): [string, T][] => {
    const value = read(given, [...path, key]);
    return value === undefined ? [] : [[key.trim().toLowerCase(), value]];
  });
  return Object.fromEntries(entries);
}

/** Reads one rate. `per` is 1 if the price is for a million units, and a million if it is for one unit. */
function readRate(raw: Raw, path: Path, report: Report, per = 1): number | undefined {
  const usd = typeof raw === 'string' ? dollars.fromText(raw.trim()) : NaN;
  if (typeof usd === 'number' && usd <= MAX_DOLLARS) return toRate(usd * per);
  return void report(path, `expected ${dollars.expected}`);
}

function unitRates({ image, audioMinute, characters }: PriceSection): Price['units'] {
  if ((image ?? audioMinute ?? characters) === undefined) return undefined;
  return {
    images: image && toRate(image) * 1e6,
    seconds: audioMinute && (toRate(audioMinute) * 1e6) / 60,
    characters: characters && toRate(characters),
  };
}

function toRates(section: RatesSection, request: number, path: Path, report: Report): Rates {
  const { input = 0, cacheRead = input, cacheWrite = input, cacheWriteHour = cacheWrite } = section;
  const optional = (usd: number | undefined): number | undefined => usd && toRate(usd);
  const media = MEDIA.flatMap((name) => (section[name] === undefined ? [] : [[name, toRate(section[name])] as const]));
  return {
    input: toRate(input),
    output: optional(section.output),
    reasoning: optional(section.reasoning),
    cacheRead: toRate(cacheRead),
    cacheWrite: toRate(cacheWrite),
    cacheWriteHour: toRate(cacheWriteHour),
    request,
    cacheWriteTtl: readLifetimes(section.cacheWriteTtl, [...path, 'cache_write_ttl'], report),
    media: media.length === 0 ? undefined : Object.fromEntries(media),
    unknown: [
      ...(section.cacheWrite === undefined ? (['cache_write'] as const) : []),
      ...(section.cacheWriteHour === undefined ? (['cache_write_hour'] as const) : []),
    ],
  };
}

function readLifetimes(raw: RawMap | undefined, path: Path, report: Report): Counts | undefined {
  return readEach(raw, path, (given, at) => {
    if (/^(?!1h$)\d+[hdw]$/i.test(String(at.at(-1)).trim())) return readRate(given, at, report);
    return void report(
      at,
      'expected a lifetime of over an hour, such as 12h. Shorter ones have cache_write and cache_write_hour',
    );
  });
}
