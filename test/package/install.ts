import { execFileSync, execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Gateway, scratch } from '../support/gateway';

export const run = (command: string, args: string[], cwd: string) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });

/** Installs into an empty project, starts the installed command, and runs the line that it prints. */
export async function installAndServe(source: string) {
  const project = scratch({ 'package.json': '{}' });
  run('npm', ['install', '--engine-strict', '--prefer-offline', '--no-audit', '--no-fund', source], project);
  const unwanted = ['typescript', 'react', '@mantine', 'vite', 'oidc-provider', 'playwright-core'];
  expect(unwanted.filter((name) => existsSync(join(project, 'node_modules', name)))).toEqual([]);
  const gateway = await Gateway.start({
    command: [join(project, 'node_modules/.bin/sluice')],
    env: { SLUICE_MASTER_KEY: undefined },
  });
  const [script] = /\/console\/assets\/\S+\.js/.exec(await (await gateway.send('/console')).text())!;
  expect((await gateway.send(script)).status).toBe(200);
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  return execSync(/curl .*/.exec(gateway.stdout)![0], { env, encoding: 'utf8', stdio: 'pipe' });
}
