import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { ROOT, scratch } from '../support/gateway';
import { installAndServe, run } from './install';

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
