import { hash } from 'node:crypto';
import { toRate, type Price, type Rates } from '@sluice/core';
import { decimal, integer, mapping } from './kinds';
import type { Path, Report } from './problems';
import { Field, readSection, type RawMap } from './section';

const dollars = decimal(100_000);

/** Dollars per million tokens. */
interface Dollars {
  readonly input: number;
  readonly output: number | undefined;
  readonly cacheRead: number | undefined;
  readonly cacheWrite: number | undefined;
  readonly cacheWriteHour: number | undefined;
}

class PriceSection {
  @Field(dollars) input: number | undefined;
  @Field(dollars) output: number | undefined;
  @Field(dollars) cacheRead: number | undefined;
  @Field(dollars) cacheWrite: number | undefined;
  @Field(dollars) cacheWriteHour: number | undefined;
  @Field(mapping) longContext: RawMap | undefined;
  /** These three are for one of each, and `characters` is for a million. */
  @Field(dollars) request: number | undefined;
  @Field(dollars) image: number | undefined;
  @Field(dollars) audioMinute: number | undefined;
  @Field(dollars) characters: number | undefined;
  @Field(decimal(1)) batchFactor: number | undefined;
}

class LongContextSection implements Dollars {
  @Field(integer(1, 1_000_000_000), 'required') above!: number;
  @Field(dollars, 'required') input!: number;
  @Field(dollars, 'required') output!: number;
  @Field(dollars) cacheRead: number | undefined;
  @Field(dollars) cacheWrite: number | undefined;
  @Field(dollars) cacheWriteHour: number | undefined;
}

export function readPrice(raw: RawMap, path: Path, report: Report): Price | undefined {
  const section = readSection(PriceSection, raw, path, report);
  const long =
    section?.longContext && readSection(LongContextSection, section.longContext, [...path, 'long_context'], report);
  if (section === undefined) return undefined;
  const { input, request, batchFactor } = section;
  const units = unitRates(section);
  if (input === undefined && (section.output !== undefined || (units ?? request) === undefined))
    report([...path, 'input'], `missing; expected ${dollars.expected}`);
  const each = (given: Dollars): Rates => ({ ...toRates(given), request: toRate(request ?? 0) * 1e6 });
  const rates = {
    ...each({ ...section, input: input ?? 0 }),
    longContext: long ? [{ above: long.above, ...each(long) }] : [],
    units,
    tokenless: input === undefined || undefined,
    batchFactor,
  };
  return { ...rates, version: `config:${hash('sha256', JSON.stringify(rates)).slice(0, 8)}` };
}

function unitRates({ image, audioMinute, characters }: PriceSection): Price['units'] {
  if ((image ?? audioMinute ?? characters) === undefined) return undefined;
  return {
    images: image && toRate(image) * 1e6,
    seconds: audioMinute && (toRate(audioMinute) * 1e6) / 60,
    characters: characters && toRate(characters),
  };
}

function toRates({
  input,
  output,
  cacheRead = input,
  cacheWrite = input,
  cacheWriteHour = cacheWrite,
}: Dollars): Rates {
  return {
    input: toRate(input),
    output: output === undefined ? undefined : toRate(output),
    reasoning: undefined,
    cacheRead: toRate(cacheRead),
    cacheWrite: toRate(cacheWrite),
    cacheWriteHour: toRate(cacheWriteHour),
    request: 0,
  };
}
