import { markdownTable, number } from '../report/format';
import type { Cost } from './cpu-meter';

/** One load on a fleet. The bytes are the growth for each request. */
export interface FleetMeasurement {
  readonly replicas: number;
  /** The number of client connections to each replica. */
  readonly connections: number;
  readonly perSecond: number;
  readonly cost: Cost;
  readonly walBytes: number;
  readonly databaseBytes: number;
  readonly valkeyBytes: number | null;
  /** The number of connections that each replica had open to PostgreSQL. */
  readonly postgresConnections: number;
  readonly maxConnections: number;
}

/** The share of a core that a sizing plans to use. */
const UTILISATION = 0.7;
/** The PostgreSQL server's cores and disk speed are assumptions. */
const POSTGRES_CORES = 16;
const DISK_MB_PER_SECOND = 250;
const SECONDS_PER_DAY = 86_400;

const coresFor = (micros: number, rate: number): number => (micros * rate) / 1e6 / UTILISATION;
const replicasFor = ({ cost }: FleetMeasurement, rate: number): number => Math.ceil(coresFor(cost.gateway, rate));

type Figures = Readonly<Record<string, (measured: FleetMeasurement, rate: number) => number | null>>;

const NEEDS: Figures = {
  'Gateway cores, with one replica or worker on each': replicasFor,
  'Valkey cores, with one shard on each': ({ cost }, rate) => Math.ceil(coresFor(cost.valkey, rate)),
  'PostgreSQL cores': ({ cost }, rate) => Math.ceil(coresFor(cost.postgres, rate)),
  'PostgreSQL connections': (measured, rate) => Math.ceil(replicasFor(measured, rate) * measured.postgresConnections),
  'WAL, MB a second': ({ walBytes }, rate) => (walBytes * rate) / 1e6,
  'Database growth, GB a day': ({ databaseBytes }, rate) => (databaseBytes * rate * SECONDS_PER_DAY) / 1e9,
  "Valkey memory for a minute's requests, MB": ({ valkeyBytes }, rate) =>
    valkeyBytes === null ? null : (Math.max(valkeyBytes, 0) * rate * 60) / 1e6,
};

/** The number of requests a second at which each part is full. Adding replicas raises none of these limits. */
const LIMITS: Readonly<Record<string, (measured: FleetMeasurement) => number>> = {
  'One Valkey server': ({ cost }) => 1e6 / cost.valkey,
  "PostgreSQL's default connection limit, with no pooler": ({ cost, maxConnections, postgresConnections }) =>
    (Math.floor(maxConnections / postgresConnections) * 1e6) / cost.gateway,
  [`A PostgreSQL primary with ${POSTGRES_CORES} cores`]: ({ cost }) => (POSTGRES_CORES * 1e6) / cost.postgres,
  [`A PostgreSQL disk that writes ${DISK_MB_PER_SECOND} MB a second`]: ({ walBytes, databaseBytes }) =>
    (DISK_MB_PER_SECOND * 1e6) / (walBytes + databaseBytes),
};

/** Returns Markdown that scales each measurement linearly to `rate`, in a column of its own. */
export function projection(measurements: readonly FleetMeasurement[], rate: number): string {
  const columns = measurements.map(({ replicas, connections }) => `From ${replicas} × ${connections}`);
  const table = (title: string, figures: Figures, format: (value: number | null) => string): string =>
    markdownTable({
      head: [title, ...columns],
      rows: Object.entries(figures).map(([name, of]) => [name, ...measurements.map((each) => format(of(each, rate)))]),
    });
  return [
    `### Projection for ${number(rate)} requests a second`,
    `These figures were calculated, not measured. Each column scales one row above, named by its replicas and ` +
      `connections, and sizes cores to be ${100 * UTILISATION}% busy. A busier replica sends the stores larger ` +
      `batches. One saturated replica is therefore the best case, and a single connection is the worst. Several ` +
      `replicas shared one core, so each had only a part of the rate that it would have in a fleet.`,
    table('Need', NEEDS, number),
    table('Limit, in requests a second', LIMITS, roughly),
    measurements.map((each, i) => `- ${columns[i]}: ${firstLimit(each)}`).join('\n'),
  ].join('\n\n');
}

function roughly(value: number | null): string {
  return number(value && Number(value.toPrecision(2)));
}

function firstLimit(measured: FleetMeasurement): string {
  const { name, at } = Object.entries(LIMITS)
    .map(([name, of]) => ({ name, at: of(measured) }))
    .reduce((lowest, each) => (each.at < lowest.at ? each : lowest));
  return `the first limit is "${name}", at about ${roughly(at)} requests a second.`;
}
