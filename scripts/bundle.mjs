// Bundles the compiled gateway and the packages that it always loads into one file, which replaces serve.js.
// Finding and reading some 2,000 small files took half of the start, and left tens of MiB of garbage.
// No module is replaced or stubbed: whatever is not bundled is loaded from node_modules when it is first required.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';

const OWN = resolve('dist');
const FOLDER = join(OWN, 'apps/gateway/src');

/** The packages that every start loads. These packages are bundled with their dependencies. */
const ALWAYS_LOADED =
  /^(?:@nestjs\/.+|@fastify\/static|class-validator|cookie|dotenv|fastest-levenshtein|fastify|lru-cache|prom-client|reflect-metadata|rxjs|yaml)$/;

/** Large dependencies that Fastify and Nest require only when a feature is used, and so are left out. */
const LOADED_ON_DEMAND = /^(?:@fastify\/(?:ajv-compiler|fast-json-stringify-compiler)|light-my-request|file-type)$/;

/** The lock file's entry for each package that is installed in production, by name. */
const PRODUCTION = new Map(
  Object.entries(JSON.parse(readFileSync('package-lock.json', 'utf8')).packages)
    .filter(([, { dev, devOptional }]) => !dev && !devOptional)
    .map(([folder, entry]) => [folder.split('node_modules/').at(-1), entry]),
);

function isBundled(name, importer) {
  // Nest tries to require many optional packages, and goes on without those that are not installed.
  if (!PRODUCTION.has(name) || LOADED_ON_DEMAND.test(name)) return false;
  if (!importer.startsWith(OWN) || ALWAYS_LOADED.test(name)) return true;
  // A package that extends a bundled one, such as a third party's Nest module, must share the bundle's copy of it.
  return Object.keys(PRODUCTION.get(name).peerDependencies ?? {}).some((peer) => ALWAYS_LOADED.test(peer));
}

const gateway = {
  name: 'gateway',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /fake-provider/ }, () => ({ external: true }));
    onResolve({ filter: /^[^./#]/ }, ({ path, importer }) =>
      isBundled(/^(?:@[^/]+\/)?[^/]+/.exec(path)[0], importer) ? undefined : { external: true },
    );
    // esbuild does not rename classes that are inside a function. Nest uses the names in its log.
    onLoad({ filter: /\.js$/ }, ({ path }) => ({ contents: `(() => {${sourceOf(path)}\n})();` }));
  },
};

/** Rewrites `__dirname` and `__filename` in Sluice's own files, which use them to find worker scripts and data. */
function sourceOf(path) {
  const source = readFileSync(path, 'utf8');
  const at = (target) => `require('node:path').join(__dirname, ${JSON.stringify(relative(FOLDER, target))})`;
  if (!path.startsWith(OWN)) return source;
  return source.replace(/\b__(dir|file)name\b/g, (_name, kind) => at(kind === 'dir' ? dirname(path) : path));
}

function licences(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const texts = readdirSync(folder).filter((file) => /^(?:licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), 'utf8'))];
  });
  return notices.map((parts) => parts.join('\n\n')).join(`\n${'-'.repeat(80)}\n\n`);
}

const { metafile, outputFiles } = await build({
  entryPoints: [join(FOLDER, 'serve.js')],
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  // Packages' exports are resolved as Node resolves them, without esbuild's `module` condition.
  conditions: [],
  // Names are not minified, so that stack traces stay readable.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'none',
  metafile: true,
  write: false,
  logLevel: 'error',
  plugins: [gateway],
});
// V8 keeps the source, and one character beyond Latin-1, such as in a pattern, would double its size.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
writeFileSync(join(FOLDER, 'serve.js'), outputFiles[0].text.replace(/[\u0080-\uffff]/g, escaped));
writeFileSync(join(FOLDER, 'serve.licences.txt'), licences(Object.keys(metafile.inputs)));
