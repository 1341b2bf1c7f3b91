import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Cgroup } from './cgroup';
import { compare, judge } from './commands/compare';
import { fill, readDefinition } from './definition';
import { projection } from './fleet/projection';
import { bottleneckOf } from './measure';
import { ROOT } from './paths';
import { planFor } from './plan';
import { htmlReport } from './report/html';
import { markdownReport } from './report/markdown';
import type { Measurement, Results } from './results';
import { spreadOf } from './statistics';

function measurement(target: string, round: number, cpuMs: number | null, p50: number, failed = 0): Measurement {
  const sample = (cpu: number) => ({
    atMs: cpu,
    cpuMs: cpu,
    rssBytes: 2 ** 20,
    threads: 1,
    readBytes: null,
    writtenBytes: null,
    diskWrittenBytes: null,
  });
  const lastByteMs = { p50, p95: p50, p99: p50, p999: p50, max: p50 };
  return {
    ...{
      target,
      case: 'chat-1',
      phase: 'warm',
      round,
      readyMs: null,
      providerCompleted: 1000,
      cgroup: null,
      limit: null,
    },
    load: {
      succeeded: 1000,
      failed,
      dropped: 0,
      seconds: 2,
      lastByteMs,
      firstByteMs: null,
      bytesSent: null,
      bytesReceived: null,
    },
    samples: cpuMs === null ? null : [sample(0), sample(cpuMs)],
    busy: { target: null, generator: null, provider: null },
  };
}

function results(sluiceCpu: number[], failed = 0): Results {
  const targetInfo = (name: string, title: string) => ({
    name,
    title,
    unavailable: null,
    version: null,
    installedBytes: null,
    notes: null,
    definition: null,
  });
  return {
    ...{ format: 1, startedAt: '2026-01-01T00:00:00Z', plan: planFor('full'), omissions: [] },
    setting: {
      ...{ commit: null, uncommittedChanges: null, pinning: null, isolated: true },
      versions: { node: '20', k6: '1', wrk: null },
      hardware: { cpu: null, cores: 2, memoryBytes: 2 ** 30, system: 'Linux' },
      limits: { openFiles: null, memoryBytes: null, cpuCores: null },
    },
    targets: [
      targetInfo('direct', 'Direct'),
      targetInfo('sluice', 'Sluice'),
      targetInfo('peer', '<b>|Peer'),
      { ...targetInfo('gone', 'Gone'), unavailable: 'not installed' },
    ],
    measurements: sluiceCpu.flatMap((cpu, i) => [
      measurement('direct', i, null, 1),
      measurement('sluice', i, cpu, 1.25, failed),
      measurement('peer', i, 1000, 4),
    ]),
  };
}

describe('the reports', () => {
  test('give medians, spread, ratios and deltas, keep errors apart, and show no zero for what was not measured', () => {
    const report = markdownReport(results([100, 90, 130], 7));
    expect(report).toContain('| chat-1 | 100 ±20% | 1,000 ±0% (10×) |');
    expect(report).toContain('| chat-1 | Sluice | 500 ±0% | 21 | 1.25 | +0.25 | 1.25 | 1.25 | 1.25 | – | – |');
    expect(report).toContain('| Gone | – | – | – | – | – | Unavailable: not installed |');
    expect(report).toContain('sluice, chat-1 warm, round 0: 7 failed.');
    expect(report).toContain('\\<b\\>\\|Peer');
  });

  test('in HTML have charts, fetch nothing, and keep text as text', () => {
    const report = htmlReport(results([100, 90, 130]));
    expect(report.match(/<svg/g)).toHaveLength(2);
    expect(report).not.toMatch(/<b>|<script|src=|href=|url\(|NaN|Infinity/);
  });
});

describe('compare', () => {
  test.each([
    [[100, 102, 104], [80, 81, 82], 'better'],
    [[100, 102, 104], [120, 121, 122], 'worse'],
    [[100, 100, 100], [105, 105, 105], 'noise'],
    [[80, 100, 120], [125, 130, 135], 'noise'],
    [[100], [500], 'unknown'],
  ])('%j to %j is %s', (before, after, verdict) => expect(judge(spreadOf(before)!, spreadOf(after)!)).toBe(verdict));

  test('lists only what exceeds the noise, and new errors', () => {
    const rows = compare(results([100, 101, 102]), results([150, 151, 152], 1))
      .split('\n')
      .filter((line) => line.includes('chat-1'));
    expect(rows).toEqual([
      '| Sluice | chat-1 warm | Errors | 0 | 3 |  | worse |',
      '| Sluice | chat-1 warm | CPU µs | 101 ±1% | 151 ±1% | +49.5% | worse |',
    ]);
    expect(compare(results([100, 101, 102]), results([101, 99, 103]))).toContain('No change exceeds the noise.');
  });
});

test.each([
  [0.97, 0.2, 0.1, 1, 'target'],
  [0.4, 0.7, 0.25, 1, 'load generator'],
  [null, 0.3, 0.65, 1, 'provider'],
  [0.4, 0.5, 0.95, 7, 'provider'],
  [0.4, 0.7, 0.25, 7, 'demand'],
  [0.4, null, null, 1, null],
])(
  'with target %s, generator %s and provider %s on %s cores the limit is %s',
  (target, generator, provider, cores, limit) => {
    expect(bottleneckOf({ target, generator, provider }, cores)).toBe(limit);
  },
);

test.each([
  [
    '0::/pod',
    {
      'pod/memory.peak': '9',
      'pod/cpu.stat': 'throttled_usec N000',
      'pod/memory.events': 'oom 5\noom_kill N',
      'pod/cpu.max': '50000 100000',
    },
  ],
  [
    '4:memory:/pod\n3:cpu,cpuacct:/pod\n0::/',
    {
      'memory/pod/memory.max_usage_in_bytes': '9',
      'memory/pod/memory.oom_control': 'oom_kill_disable 0\noom_kill N',
      'memory/pod/memory.limit_in_bytes': '9223372036854771712',
      'cpu/pod/cpu.stat': 'throttled_time N000000',
      'cpu/pod/cpu.cfs_quota_us': '50000',
      'cpu/pod/cpu.cfs_period_us': '100000',
    },
  ],
])('the cgroup %j is read', (membership, files: Record<string, string>) => {
  let count = 1;
  const cgroup = new Cgroup(7, (path) =>
    path === '/proc/7/cgroup' ? membership : files[path.replace('/sys/fs/cgroup/', '')]?.replace('N', `${count}`),
  );
  const report = cgroup.watch();
  count = 3;
  expect([report(), cgroup.cpuLimitCores, cgroup.memoryLimitBytes]).toEqual([
    { shared: false, peakBytes: 9, throttledMs: 2, oomKills: 2 },
    0.5,
    null,
  ]);
  expect(new Cgroup(7, () => undefined).watch()()).toBeNull();
});

test('a projection scales the costs, and names the lowest limit', () => {
  const measured = {
    ...{ replicas: 2, connections: 32, perSecond: 1, cost: { gateway: 280, postgres: 70, valkey: 35, total: 385 } },
    ...{ walBytes: 1000, databaseBytes: 500, valkeyBytes: 100, postgresConnections: 4, maxConnections: 100 },
  };
  const cheapValkey = { ...measured, replicas: 4, cost: { ...measured.cost, valkey: 7 }, valkeyBytes: null };
  const text = projection([measured, cheapValkey], 50_000);
  expect([...text.matchAll(/ \| ([\d,]+) \| ([\d,–]+) \|$/gm)].map(([, a, b]) => `${a} ${b}`)).toEqual([
    ...['20 20', '3 1', '5 5', '80 80', '50 50', '2,160 2,160', '300 –'],
    ...['29,000 140,000', '89,000 89,000', '230,000 230,000', '170,000 170,000'],
  ]);
  expect(text).toContain('From 2 × 32: the first limit is "One Valkey server", at about 29,000 ');
  expect(text).toContain(`From 4 × 32: the first limit is "PostgreSQL's default connection limit`);
});

describe('definitions', () => {
  const folder = mkdtempSync(join(tmpdir(), 'sluice-test-'));
  afterAll(() => rmSync(folder, { recursive: true }));

  test.each(readdirSync(join(ROOT, 'apps/bench/targets/examples')))(
    '%s loads, is marked as untested, and says where to listen',
    (file) => {
      const definition = readDefinition(file.replace('.yaml', ''));
      expect(definition.untested).toBe('true');
      expect(JSON.stringify(definition)).toContain('{port}');
    },
  );

  test.each([
    ['comand: [x]', 'unknown key "comand"'],
    ['command: [x, {port}]', 'Put quotes around'],
    ['command: [x]\nready: /', 'version: missing'],
    ['extends: ./mine.yaml', 'is not a target in'],
    ['extends: sluice\nkey_count: 0', 'key_count: expected a whole number'],
    ['extends: nginx\nteam_count: 2', 'team_count: needs key_route'],
    ['extends: sluice-container\nprovider_tls: true', 'provider_tls: not for a service'],
    ['command: [x', 'mine.yaml: '],
    ['command: [x]\nready: up\nversion: x', 'starts with /'],
    ['command: ["{prot}"]\nready: /\nversion: x', 'unknown placeholder {prot}'],
    ['command: [x]\nready: /\nversion: x\nfiles: { ../a: b }', 'outside'],
    ['command: [x]\nready: /\nversion: x\nfiles: { a: "{provider_key}" }', 'never written'],
  ])('%j is refused', (text, message) => {
    writeFileSync(join(folder, 'mine.yaml'), text);
    expect(() => readDefinition(join(folder, 'mine.yaml'))).toThrow(message);
  });

  test('a definition gets the settings of the one that it extends, but not its labels', () => {
    writeFileSync(join(folder, 'mine.yaml'), 'extends: sluice\nready: /up\nenv: { NODE_ENV: test }');
    const { command, env } = readDefinition('sluice');
    const mine = readDefinition(join(folder, 'mine.yaml'));
    expect(mine).toMatchObject({ title: 'mine', ready: '/up', command, env: { ...env, NODE_ENV: 'test' } });
    expect([mine.notes, mine.installed]).toEqual([undefined, undefined]);
  });

  test('only known placeholders are filled', () => {
    expect(fill('{ a: {port} } {constructor} ${HOME}', { port: '$&' })).toBe('{ a: $& } {constructor} ${HOME}');
  });
});
