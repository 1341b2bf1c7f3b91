import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { SelectFilter, type TeamFilter } from '../filters/controls';
import { LedgerFilters } from '../filters/ledger-filters';
import { MONTHS, RANGES, startOf } from '../filters/ranges';
import type { SetUrlState, UrlState } from '../filters/use-url-state';
import { DayField } from '../input/day-field';
import { DIMENSIONS, METRICS } from './groups';
import { STEPS, type Report, type Setting } from './report';

interface Props {
  readonly report: Report;
  readonly url: UrlState<Setting>;
  readonly set: SetUrlState<Setting>;
}

const TIMES = (['24h', '7d', '30d', '90d'] as const).map((range) => [range, RANGES[range].label] as const);

export function UsageControls({ report, url, set }: Props): ReactNode {
  const bind = (name: Setting, value = url[name]): Parameters<typeof TeamFilter>[0] => ({
    value,
    onChange: (next) => set({ [name]: next }),
  });
  const setRange = (range: string): void => {
    const [from, to] = range === 'dates' ? [startOf('30d'), new Date().toISOString()] : [];
    set({ range, from: from?.slice(0, 10), to: to?.slice(0, 10) });
  };
  return (
    <Group gap={8} className="filters">
      <SelectFilter
        label="Show"
        options={Object.entries(METRICS).map(([name, { label }]) => [name, label])}
        {...bind('metric', report.metric)}
      />
      <SelectFilter
        label="Group by"
        wide
        options={Object.entries(DIMENSIONS).map(([name, label]) => [name, `By ${label.toLowerCase()}`])}
        {...bind('by', report.by)}
      />
      <SelectFilter label="Step" options={Object.entries(STEPS)} {...bind('step', report.step)} />
      <SelectFilter
        label="Time"
        options={[
          ...TIMES,
          ...Object.entries(MONTHS).map(([month, { label }]) => [month, label] as const),
          ['dates', 'Between dates'],
        ]}
        value={report.range}
        onChange={setRange}
      />
      {report.range === 'dates' &&
        (['from', 'to'] as const).map((name) => (
          <DayField
            key={name}
            aria-label={name === 'from' ? 'First day, in UTC' : 'Last day, in UTC'}
            value={url[name] ?? ''}
            onChange={(day) => set({ [name]: day })}
          />
        ))}
      <LedgerFilters url={url} set={set} />
    </Group>
  );
}
