import { Cell, FIGURES, casesOf, type Figure } from '../figures';
import { faultsOf, type Phase, type Results, type Setting, type TargetInfo } from '../results';
import { NOT_MEASURED, number, signed, withSpread, type Table } from './format';

/** A section of the report, independent of whether it is rendered as Markdown or HTML. */
export interface Section {
  readonly title: string;
  readonly text: readonly string[];
  readonly table?: Table;
}

export function sectionsOf(results: Results): Section[] {
  const sections = [
    setting(results),
    targets(results),
    containers(results),
    cpu(results),
    underLoad(results),
    warm(results),
    cold(results),
    caveats(results),
  ];
  return sections.filter(({ table, text }) => (table === undefined ? text.length > 0 : table.rows.length > 0));
}

export function measured(results: Results): TargetInfo[] {
  return results.targets.filter(({ name }) => results.measurements.some(({ target }) => target === name));
}

function setting({ setting, plan, startedAt }: Results): Section {
  const timing = `rounds: ${plan.rounds}; warm-up: ${plan.processWarmUpSeconds} s a process and ${plan.caseWarmUpSeconds} s a case; warm cases: ${plan.warmSeconds} s`;
  return {
    title: 'Setting',
    text: [],
    table: settingTable(setting, `${startedAt.slice(0, 10)}, ${plan.mode} mode`, timing),
  };
}

export function settingTable(setting: Setting, run: string, timing: string): Table {
  const { hardware, pinning, limits, versions } = setting;
  const gib = (bytes: number): string => `${number(bytes / 2 ** 30)} GiB`;
  const tools = Object.entries(versions).map(([name, version]) => `${name} ${version ?? 'absent'}`);
  const commit = `${setting.commit?.slice(0, 10) ?? 'unknown'}${setting.uncommittedChanges ? ' with uncommitted changes' : ''}`;
  const rows = [
    ['Run', `${run}, commit ${commit}`],
    [
      'Hardware',
      `${hardware.cpu ?? 'unknown CPU'}, ${hardware.cores} cores, ${gib(hardware.memoryBytes)}, ${hardware.system}`,
    ],
    ['Tools', tools.join(', ')],
    [
      'Pinning',
      pinning === null
        ? 'none'
        : `target on core ${pinning.target.join()}; load and provider on ${pinning.load.join()}`,
    ],
    [
      'Limits',
      `${number(limits.openFiles)} open files; cgroup memory ${limits.memoryBytes === null ? 'none found' : gib(limits.memoryBytes)}, CPU ${limits.cpuCores ?? 'none found'}`,
    ],
    ['Network', setting.isolated ? 'loopback only' : 'not isolated'],
    ['Timing', timing],
  ];
  return { head: ['What', 'Value'], rows };
}

function targets(results: Results): Section {
  const rows = results.targets.map(({ name, title, version, unavailable, installedBytes, notes }) => {
    const fresh = Cell.of(results, name, 'cold');
    const idle = fresh.spread({ label: '', of: ({ samples }) => samples && (samples[0]?.rssBytes ?? NaN) / 2 ** 20 });
    const peaks = results.measurements
      .filter(({ target }) => target === name)
      .flatMap((m) => FIGURES.memory.of(m) ?? []);
    const figures = [
      fresh.spread(FIGURES.ready)?.median,
      idle?.median,
      peaks.length > 0 ? Math.max(...peaks) : null,
      installedBytes && installedBytes / 2 ** 20,
    ];
    return [
      title,
      version ?? NOT_MEASURED,
      ...figures.map(number),
      unavailable === null ? (notes ?? '') : `Unavailable: ${unavailable}`,
    ];
  });
  const head = ['Target', 'Version', 'Ready ms', 'Idle MiB', 'Peak MiB', 'Installed MiB', 'Settings'];
  return {
    title: 'Targets',
    text: ['Installed size leaves out Node, Python and shared libraries.'],
    table: { head, rows },
  };
}

function containers(results: Results): Section {
  const rows = results.targets.flatMap(({ name, title }) => {
    const all = results.measurements.flatMap(({ target, container }) => (target === name && container) || []);
    if (all[0] === undefined) return [];
    const { image, digest, imageBytes, emulated } = all[0];
    const restarts = Math.max(...all.map((one) => one.restarts));
    const killed = all.some(({ oomKilled }) => oomKilled) ? 'yes' : 'no';
    return [[title, image, digest, number(imageBytes / 2 ** 20), number(restarts), killed, emulated ?? 'no']];
  });
  const head = ['Target', 'Image', 'Digest', 'Image MiB', 'Restarts', 'Killed for memory', 'Emulated'];
  const text = [
    "Their CPU and memory are Docker's figures, and their times include its forwarding of ports. An emulated one's figures say little.",
  ];
  return { title: 'Containers', text, table: { head, rows } };
}

function cpu(results: Results): Section {
  const gateways = measured(results).filter(({ name }) => name !== 'direct');
  const rows = (['warm', 'saturation'] as const).flatMap((phase) =>
    casesOf(results, phase).map((name) => [
      phase === 'warm' ? name : `${name} (wrk)`,
      ...gateways.map((target) => {
        const cell = Cell.of(results, target.name, phase, name);
        const ratio = cell.against(Cell.of(results, 'sluice', phase, name), FIGURES.cpu, (own, sluice) => own / sluice);
        return (
          withSpread(cell.spread(FIGURES.cpu)) +
          (ratio === null || target.name === 'sluice' ? '' : ` (${number(ratio.median)}×)`)
        );
      }),
    ]),
  );
  const text = [
    "Microseconds of the target's CPU for each successful request, warm. Each is the median of the rounds, ± half their range, and in brackets the multiple of Sluice's.",
  ];
  return {
    title: 'CPU',
    text,
    table: { head: ['Case', ...gateways.map(({ title }) => title)], rows: gateways.length > 0 ? rows : [] },
  };
}

type Column = readonly [label: string, cell: (own: Cell, direct: Cell, isDirect: boolean) => string];

const plain = (figure: Figure): Column => [figure.label, (own) => number(own.spread(figure)?.median)];
const spread = (figure: Figure): Column => [figure.label, (own) => withSpread(own.spread(figure))];
const added = (figure: Figure): Column => [
  'Over direct',
  (own, direct, isDirect) => (isDirect ? '' : signed(own.against(direct, figure, (a, b) => a - b)?.median)),
];
const ERRORS: Column = ['Errors', (own) => number(own.total('failed'))];
const LIMIT: Column = ['Limited by', (own) => own.limit ?? NOT_MEASURED];
const TAIL = [FIGURES.p95, FIGURES.p99, FIGURES.p999].map(plain);

function byCase(results: Results, phases: readonly Phase[], columns: readonly Column[]): Table {
  const rows = phases.flatMap((phase) =>
    casesOf(results, phase).flatMap((name) =>
      measured(results).flatMap((target) => {
        const own = Cell.of(results, target.name, phase, name);
        const cells = columns.map(([, cell]) =>
          cell(own, Cell.of(results, 'direct', phase, name), target.name === 'direct'),
        );
        return own.measurements.length === 0 ? [] : [[name, target.title, ...cells]];
      }),
    ),
  );
  return { head: ['Case', 'Target', ...columns.map(([label]) => label)], rows };
}

function underLoad(results: Results): Section {
  const { saturation, rate } = results.plan;
  const dropped: Column = [
    'Dropped',
    (own) => (own.measurements[0]?.load.dropped == null ? NOT_MEASURED : number(own.total('dropped'))),
  ];
  const busy = plain({ label: 'Core busy %', of: ({ busy }) => busy.target && busy.target * 100 });
  return {
    title: 'Saturation and fixed rate',
    text: [
      `First wrk on ${saturation.connections} connections for ${saturation.seconds} s a round, then k6 at ${number(rate.perSecond)} a second for ${rate.seconds} s, then wrk for as long. Dropped requests are those that k6 could not start on time.`,
    ],
    table: byCase(
      results,
      ['saturation', 'rate'],
      [spread(FIGURES.throughput), ERRORS, dropped, plain(FIGURES.p50), ...TAIL, busy, LIMIT],
    ),
  };
}

function warm(results: Results): Section {
  return {
    title: 'Warm',
    text: [
      'Times are to the last byte, of successful requests. Where the load generator or the provider was the limit, the throughput is theirs, and the times include waiting for them.',
    ],
    table: byCase(
      results,
      ['warm'],
      [
        spread(FIGURES.throughput),
        ERRORS,
        plain(FIGURES.p50),
        added(FIGURES.p50),
        ...TAIL,
        plain(FIGURES.firstByte),
        LIMIT,
      ],
    ),
  };
}

function cold(results: Results): Section {
  const all = measured(results);
  const rows = casesOf(results, 'cold').map((name) => [
    name,
    ...all.map((target) => {
      const cell = Cell.of(results, target.name, 'cold', name);
      return [FIGURES.p50, FIGURES.slowest].map((figure) => number(cell.spread(figure)?.median)).join(' / ');
    }),
  ]);
  const text = [
    "Each client's first requests to a fresh process: the median and the slowest, in milliseconds to the last byte.",
  ];
  return { title: 'Cold', text, table: { head: ['Case', ...all.map(({ title }) => title)], rows } };
}

function caveats({ measurements, omissions, plan }: Results): Section {
  const problems = measurements.flatMap((m) => {
    const { throttledMs, oomKills } = m.cgroup ?? {};
    const faults = [
      ...faultsOf(m),
      ...((m.load.dropped ?? 0) > m.load.succeeded / 100
        ? [`the rate was not reached, and the limit was the ${m.limit ?? 'unknown'}`]
        : []),
      ...(throttledMs ? [`throttled for ${number(throttledMs)} ms`] : []),
      ...(oomKills ? [`${oomKills} killed for memory`] : []),
    ];
    return faults.length === 0 ? [] : `${m.target}, ${m.case} ${m.phase}, round ${m.round}: ${faults.join(', ')}.`;
  });
  const single = plan.rounds === 1 ? ['There was one round, so the noise is unknown.'] : [];
  return { title: 'Faults and omissions', text: [...problems, ...omissions, ...single] };
}
