// Writes docs/openapi.json from the admin API's controllers and DTOs, and the console's types from that document. With
// --check, only compares the files.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import process from 'node:process';
import openapiTypes, { astToString } from 'openapi-typescript';
import { format, resolveConfig } from 'prettier';

const FILE = 'docs/openapi.json';
const TYPES = 'apps/console/src/api/schema.ts';
const WORK = 'node_modules/.cache/openapi';
const require = createRequire(import.meta.url);

/** The script makes its own build, in which Swagger's plugin turns types and comments into metadata. */
function build() {
  mkdirSync(WORK, { recursive: true });
  const root = resolve('.');
  const tsconfig = {
    extends: `${root}/tsconfig.build.json`,
    compilerOptions: { outDir: `${root}/${WORK}/dist` },
    include: [],
    files: [`${root}/libs/console/src/index.ts`],
  };
  const plugins = [{ name: '@nestjs/swagger', options: { introspectComments: true } }];
  writeFileSync(`${WORK}/tsconfig.json`, JSON.stringify(tsconfig));
  writeFileSync(`${WORK}/nest-cli.json`, JSON.stringify({ compilerOptions: { plugins } }));
  const options = ['--config', `${WORK}/nest-cli.json`, '--path', `${WORK}/tsconfig.json`];
  execFileSync('node_modules/.bin/nest', ['build', ...options], { stdio: 'inherit' });
  return (library) => require(resolve(`${WORK}/dist/libs/${library}/src/index.js`));
}

async function describe(load) {
  const { NestFactory } = require('@nestjs/core');
  const { FastifyAdapter } = require('@nestjs/platform-fastify');
  const { DocumentBuilder, SwaggerModule } = require('@nestjs/swagger');
  const { AdminModule } = load('admin');
  const { ConsoleModule } = load('console');
  // Nest's preview mode resolves each class's dependencies without constructing any class.
  const imports = [
    load('core').CoreModule,
    load('config').ConfigModule.forRoot({}),
    load('catalog').CatalogModule.forRoot({ catalog: {} }),
    AdminModule,
    ConsoleModule,
  ];
  const app = await NestFactory.create({ module: class Root {}, imports }, new FastifyAdapter(), {
    preview: true,
    logger: ['error'],
  });
  const base = new DocumentBuilder()
    .setTitle('Sluice admin API')
    .setVersion('1')
    .addBearerAuth({ type: 'http', bearerFormat: 'key' })
    .addSecurityRequirements('bearer');
  const document = SwaggerModule.createDocument(app, base.build(), {
    operationIdFactory: (controller, method) => method + controller.replace(/^Admin|Controller$/g, ''),
  });
  for (const path of Object.keys(document.paths)) if (!path.startsWith('/admin/')) delete document.paths[path];
  for (const controller of [AdminModule, ConsoleModule].flatMap((module) => Reflect.getMetadata('controllers', module)))
    noteRoles(document, controller, load('auth').ACCESS);
  addFileFields(document, load('config').describeSection, load('catalog'));
  return complete(document);
}

function noteRoles(document, controller, access) {
  for (const operation of operations(document)) {
    const suffix = controller.name.replace(/^Admin|Controller$/g, '');
    const { operationId } = operation;
    const method = operationId.endsWith(suffix) && controller.prototype[operationId.slice(0, -suffix.length)];
    if (!method) continue;
    const role = Reflect.getMetadata(access, method);
    operation.description = role === 'open' ? 'Is `open` to all.' : `Needs at least the role \`${role}\`.`;
    if (role === 'writer') operation.description = 'Needs a `writer`, which is any role but viewer.';
    if (role === 'open') operation.security = [];
    operation.tags = [suffix];
  }
}

/** A stored entry has the config file's own fields, so its schema is taken from the file's. */
function addFileFields({ components: { schemas } }, describeSection, catalog) {
  for (const noun of ['Provider', 'Model', 'McpServer'])
    for (const name of [`New${noun}`, `${noun}Change`])
      for (const { key, kind } of describeSection(catalog[`${noun}Section`]))
        schemas[name].properties[key] = { description: `Takes ${kind.expected.replace(/\. .*/, '')}.` };
}

/** Adds the parts of the document that cannot be derived from types, such as the error responses. */
function complete(document) {
  const text = { type: 'string' };
  const error = { message: text, type: text, param: { ...text, nullable: true }, code: text };
  const refusal = { type: 'object', properties: error, required: Object.keys(error) };
  document.components.schemas.Refusal = { type: 'object', properties: { error: refusal }, required: ['error'] };
  for (const { responses } of operations(document)) {
    for (const response of Object.values(responses)) response.description = 'Done';
    const content = { 'application/json': { schema: { $ref: '#/components/schemas/Refusal' } } };
    responses.default = { description: 'Refused', content };
  }
  for (const { properties } of Object.values(document.components.schemas))
    for (const property of Object.values(properties)) if (property.nullable) property.enum?.push(null);
  document.paths['/admin/v1/usage'].get.responses[200].content['text/csv'] = { schema: text };
  document.paths['/admin/v1/catalog/export'].get.responses[200].content = { 'application/yaml': { schema: text } };
  document.paths['/admin/v1/playground'].post.responses[200].content = { 'text/event-stream': { schema: text } };
  document.paths['/admin/v1/openapi.json'].get.responses[200].content['application/json'].schema = { type: 'object' };
  document.paths['/admin/v1/keys/{id}/rotate'].post.requestBody.required = false;
  return document;
}

function operations(document) {
  return Object.values(document.paths).flatMap((path) => Object.values(path));
}

async function write(file, text) {
  const content = await format(text, { ...(await resolveConfig(file)), filepath: file });
  if (!process.argv.includes('--check')) writeFileSync(file, content);
  else if (readFileSync(file, 'utf8') !== content) throw new Error(`${file} is out of date. Run npm run openapi.`);
}

const document = JSON.stringify(await describe(build()));
await write(FILE, document);
const types = await openapiTypes(JSON.parse(document), { emptyObjectsUnknown: true, defaultNonNullable: false });
await write(TYPES, `// Written from ${FILE} by \`npm run openapi\`.\n\n${astToString(types)}`);
