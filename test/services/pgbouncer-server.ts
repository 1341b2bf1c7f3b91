import { join } from 'node:path';
import { freePort } from '../../apps/bench/src/free-port';
import { SERVICES } from '../../apps/bench/src/paths';
import { Process, scratch } from '../support/gateway';
import { eventually } from '../support/wait';
import type { PostgresServer } from './postgres-server';

/** A real PgBouncer in transaction mode, with these `databases` in front of the server. Gives the URL of one by name. */
export async function startPgBouncer(postgres: PostgresServer, databases: Record<string, string>) {
  const port = await freePort();
  const lines = [
    '[databases]',
    ...Object.entries(databases).map(([name, more]) => `${name} = host=127.0.0.1 port=${postgres.port} ${more}`),
    '[pgbouncer]',
    ...['listen_addr = 127.0.0.1', `listen_port = ${port}`, 'unix_socket_dir =', 'pool_mode = transaction'],
    ...['auth_type = scram-sha-256', 'auth_file = users.txt'],
  ];
  const pgbouncer = new Process({
    command: ['/bin/bash', join(__dirname, 'pgbouncer.sh'), 'pgbouncer.ini'],
    cwd: scratch({ 'pgbouncer.ini': `${lines.join('\n')}\n`, 'users.txt': '"sluice" "pooler-password"\n' }),
    env: { PATH: '/usr/bin:/bin', SERVICES },
  });
  await eventually(() => expect(pgbouncer.stderr).toMatch(/process up/));
  return (name: string) => `postgres://sluice:pooler-password@127.0.0.1:${port}/${name}`;
}
