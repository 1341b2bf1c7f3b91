// Joins the compiled gateway and the packages that it always loads into one file, which takes the place of serve.js.
// Finding and reading some 2,000 small files took half of the start, and left tens of MiB of garbage.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';

const OWN = resolve('dist');
const FOLDER = join(OWN, 'apps/gateway/src');

/** With all that they need. Any other package is native, or is loaded only by those who use it. */
const JOINED =
  /^(?:@nestjs\/|@willsoto\/|(?:class-validator|dotenv|fastest-levenshtein|fastify|lru-cache|prom-client|reflect-metadata|rxjs|undici|yaml)(?:\/|$))/;

/** The joined packages load these for features that Sluice does not use. */
const UNUSED =
  /^(?:libphonenumber-js|@fastify\/(?:ajv-compiler|fast-json-stringify-compiler)|light-my-request|file-type)(?:\/|$)/;

/** They try these, and go on without them. */
const OPTIONAL =
  /^(?:@nestjs\/(?:microservices|websockets|swagger|platform-express|axios|mongoose|typeorm|sequelize)|@mikro-orm|@fastify\/(?:static|view)|class-transformer)(?:\/|$)/;

/** undici's index loads fetch, WebSockets, caches and mocks. Relaying needs only its connector, and any other name loads it. */
const UNDICI = `module.exports = new Proxy({ buildConnector: require('undici/lib/core/connect') }, {
  get: (parts, name) => parts[name] ?? require('undici/index.js')[name],
});`;

const gateway = {
  name: 'gateway',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /fake-provider|^undici\/index\.js$/ }, () => ({ external: true }));
    onResolve({ filter: /^[^./]/ }, ({ path, importer }) => {
      if (path === 'undici' || UNUSED.test(path)) return { path, namespace: 'stand-in' };
      return (importer.startsWith(OWN) ? !JOINED.test(path) : OPTIONAL.test(path)) ? { external: true } : undefined;
    });
    onLoad({ filter: /./, namespace: 'stand-in' }, ({ path }) => ({
      contents: path === 'undici' ? UNDICI : `module.exports = () => { throw new Error('${path} is not bundled'); };`,
      resolveDir: resolve('.'),
    }));
    // Inside a function, esbuild leaves the names of classes alone. Nest logs by them.
    onLoad({ filter: /\.js$/ }, ({ path }) => ({ contents: `(() => {${sourceOf(path)}\n})();` }));
  },
};

/** Our own files find their threads and their data from where they lie. */
function sourceOf(path) {
  const source = readFileSync(path, 'utf8');
  const at = (place) => `require('node:path').join(__dirname, ${JSON.stringify(relative(FOLDER, place))})`;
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
  // As Node resolves them.
  conditions: [],
  // Names stay, for stack traces.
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
