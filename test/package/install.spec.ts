import { execFileSync, execSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Gateway, ROOT, scratch } from '../support/gateway';

const run = (command: string, args: string[], cwd: string) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });

/** Installs into an empty project, starts the installed command, and runs the line that it prints. */
async function installAndServe(source: string) {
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

test('the tarball holds the product alone, and serves', async () => {
  const folder = scratch();
  // Packing builds afresh, which must not take the build away from suites that are running beside this one.
  const copy = scratch();
  cpSync(ROOT, copy, {
    recursive: true,
    filter: (path) => !/^(?:node_modules|\.git|test-results)$/.test(relative(ROOT, path)),
  });
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  run('npm', ['pack', '--pack-destination', folder], copy);
  const tarball = join(folder, readdirSync(folder)[0]!);
  const files = run('tar', ['-tzf', tarball], folder).trim().split('\n');
  expect(files.filter((file) => /\.ts$|\.spec\.|\/(test|bench)\/|\/\.env$|master\.key/.test(file))).toEqual([]);
  expect(await installAndServe(tarball)).toContain('Hello from the fake provider');
}, 900_000);

test('the last commit, installed by its git URL, builds itself and serves', async () => {
  expect(await installAndServe(`git+file://${ROOT}`)).toContain('Hello from the fake provider');
}, 900_000);
