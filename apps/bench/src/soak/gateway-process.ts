import { readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { readSystemFile } from '../process-tree';

/** One of a gateway's processes. `label` is empty if it is the only one, and otherwise ends the name of a check. */
export interface GatewayProcess {
  readonly pid: number;
  readonly label: string;
  readonly isPrimary?: boolean;
}

/** Returns the ids of a primary's workers, oldest first. */
export function workersOf(primary: number): number[] {
  return (readSystemFile(`/proc/${primary}/task/${primary}/children`)?.match(/\d+/g) ?? []).map(Number);
}

/** Returns the target of each of a process's open file descriptors. */
export function descriptorsOf(pid: number): string[] {
  const folder = `/proc/${pid}/fd`;
  return readdirSync(folder).flatMap((name) => {
    try {
      return readlinkSync(join(folder, name));
    } catch {
      return [];
    }
  });
}

/** Returns the IPv4 sockets that are connected to any of `ports`, in the form that `descriptorsOf` gives. */
export function socketsTo(ports: readonly number[]): Set<string> {
  const rows = (readSystemFile('/proc/net/tcp') ?? '').split('\n').map((line) => line.trim().split(/\s+/));
  const connected = rows.filter(([, , remote]) => ports.includes(Number.parseInt(remote?.split(':')[1] ?? '', 16)));
  return new Set(connected.map((row) => `socket:[${row[9]}]`));
}
