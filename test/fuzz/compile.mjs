import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
const OPTIONS = { module: 'commonjs', target: 'es2023', esModuleInterop: true, experimentalDecorators: true };

/** Writes the libraries and the targets to `folder` as JavaScript, so that what is fuzzed is never a stale build. */
export function compile(root, folder, cache) {
  mkdirSync(cache, { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  const library = (_, name) => `require(${JSON.stringify(join(folder, 'libs', name, 'src'))})`;
  for (const top of ['libs', 'test/fuzz']) {
    for (const name of readdirSync(join(root, top), { recursive: true })) {
      if (!/(?<!\.spec)\.(?:ts|json)$/.test(name)) continue;
      const source = readFileSync(join(root, top, name), 'utf8');
      const code = name.endsWith('.json') ? source : transpile(source, cache);
      const file = join(folder, top, name.replace(/ts$/, 'js'));
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, code.replace(/require\("@sluice\/([\w-]+)"\)/g, library));
    }
  }
}

function transpile(source, cache) {
  const inputs = JSON.stringify([require('typescript/package.json').version, OPTIONS, source]);
  const file = join(cache, createHash('sha256').update(inputs).digest('hex'));
  if (!existsSync(file)) writeFileSync(file, require('typescript').transpile(source, OPTIONS));
  return readFileSync(file, 'utf8');
}
