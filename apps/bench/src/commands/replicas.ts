import { setTimeout as sleep } from 'node:timers/promises';
import type { SharedStores } from '../accounts/shared-stores';
import { printSetting } from '../features/print';
import { Fleet } from '../fleet/fleet';
import { projection, type FleetMeasurement } from '../fleet/projection';
import { readStores } from '../fleet/store-monitor.repository';
import { Provider } from '../provider';
import { markdownTable, number, type Table } from '../report/format';

export interface ReplicasFlags {
  readonly replicas: readonly number[];
  readonly time: number;
  readonly rate: number;
  readonly organizationBudget: boolean;
}

const KEYS = 1000;
const TEAMS = 40;
const CONNECTIONS = 32;
const WARM_UP_TIMES = 4;
/** Work that a replica does just after a load, such as storing the ledger's last batch, is part of the load's cost. */
const DEFERRED_WORK_MS = 1500;
/** Valkey's short-lived entries start to expire after this long, and its growth then no longer shows their size. */
const VALKEY_EXPIRY_MS = 60_000;

/** Runs `bench replicas`. Rejects at a wrong response, or unless the ledger has every request once. */
export async function replicas({ replicas: counts, time, rate, organizationBudget }: ReplicasFlags): Promise<number> {
  const descending = counts.toSorted((a, b) => b - a);
  const { pinning } = printSetting(
    `--replicas ${counts.join()} --time ${time}${organizationBudget ? ' --organization-budget' : ''}`,
  );
  const provider = await Provider.start(pinning?.load, { tls: true });
  const shape = { shared: true, replicas: descending[0] as number, keys: KEYS, teams: TEAMS, organizationBudget };
  console.error('Starting and warming up');
  // The run starts with the most replicas and shuts some down for each row, so that one warm-up serves all the rows.
  const fleet = await Fleet.start({ ...shape, provider, pinning });
  const expiryStartsAt = performance.now() + VALKEY_EXPIRY_MS;
  await fleet.load({ connections: CONNECTIONS, seconds: 600, requests: Math.ceil(KEYS / shape.replicas) });
  await fleet.load({ connections: CONNECTIONS, seconds: (WARM_UP_TIMES * time) / 1000 });

  const measure = async (replicas: number, connections: number): Promise<FleetMeasurement> => {
    console.error(`Measuring: ${replicas} × ${connections} connections`);
    await fleet.shrinkTo(replicas);
    const before = await readStores(fleet.stores as SharedStores);
    const stop = await fleet.meterCpu();
    const { requests, perSecond } = await fleet.load({ connections, seconds: time / 1000 });
    await sleep(Math.min(DEFERRED_WORK_MS, time));
    const cost = stop(requests);
    const after = await readStores(fleet.stores as SharedStores);
    const growth = (figure: 'walBytes' | 'databaseBytes' | 'valkeyBytes'): number =>
      (after[figure] - before[figure]) / requests;
    return {
      ...{ replicas, connections, perSecond, cost },
      walBytes: growth('walBytes'),
      databaseBytes: growth('databaseBytes'),
      valkeyBytes: performance.now() < expiryStartsAt ? growth('valkeyBytes') : null,
      postgresConnections: after.connections / replicas,
      maxConnections: after.maxConnections,
    };
  };
  const measurements: FleetMeasurement[] = [];
  for (const count of descending) measurements.unshift(await measure(count, CONNECTIONS));
  measurements.unshift(await measure(1, 1));
  await fleet.checkLedger();
  await fleet.stop();

  console.log(`\n### Measured, for each request\n\n${markdownTable(tabulate(measurements))}\n`);
  console.log(projection(measurements, rate));
  return 0;
}

function tabulate(measurements: readonly FleetMeasurement[]): Table {
  return {
    head: [
      ...['Replicas', 'Connections to each', 'Requests a second', 'Gateways µs', 'PostgreSQL µs', 'Valkey µs'],
      ...['WAL bytes', 'Database bytes', 'Valkey bytes'],
    ],
    rows: measurements.map(({ replicas, connections, perSecond, cost, walBytes, databaseBytes, valkeyBytes }) =>
      [
        ...[replicas, connections, perSecond, cost.gateway, cost.postgres, cost.valkey],
        ...[walBytes, databaseBytes, valkeyBytes],
      ].map(number),
    ),
  };
}
