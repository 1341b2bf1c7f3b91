import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Gateway, body, scratch } from '../support/gateway';
import { Upstream, answer, inTurn, status } from '../support/upstream';
import { eventually, gate } from '../support/wait';
import { END, failure, json, say, sse } from '../support/wire';

let upstream: Upstream;

beforeAll(async () => {
  upstream = await Upstream.start();
});

const config = (name: string, more: object = {}, provider: object = {}) =>
  JSON.stringify(
    { providers: { p: upstream.provider(name, provider) }, models: { '*': { targets: [{ provider: 'p' }] } }, ...more },
    null,
    2,
  );

async function start(content: string) {
  const cwd = scratch({ 'sluice.yaml': content });
  const gateway = await Gateway.start({ cwd, args: ['--config', 'sluice.yaml'] });
  return { gateway, file: join(cwd, 'sluice.yaml') };
}

const who = async (gateway: Gateway) => (await body(gateway.chat('x'))).choices[0].message.content;
const reloads = (gateway: Gateway, outcome: string, count: number) =>
  eventually(async () =>
    expect(await gateway.metric('sluice_config_reloads_total', { outcome })).toBeGreaterThanOrEqual(count),
  );

test('a changed file takes effect, and open requests finish and retry where they began', async () => {
  const { gateway, file } = await start(config('a'));
  const { open, opened } = gate();
  const streaming = upstream.lane(
    async (response) => (sse(response).write(say('one ')), await opened, response.end(say('two') + END)),
  );
  const retrying = upstream.lane(inTurn((response) => opened.then(() => json(response, failure('late'), 500)), answer));
  const pending = Promise.all([gateway.stream(streaming.model), gateway.chat(retrying.model)]);
  await eventually(() => expect(streaming.order() + retrying.order()).toBe('aa'));
  writeFileSync(file, config('b'));
  await eventually(async () => expect(await who(gateway)).toBe('b'));
  open();
  expect(await pending).toMatchObject([{ text: 'one two', error: undefined }, { status: 200 }]);
  expect(retrying.order()).toBe('aa');
});

test("a ConfigMap's swap of its symlink is noticed, each time", async () => {
  const cwd = scratch();
  const publish = (name: string) => {
    mkdirSync(join(cwd, `..${name}`));
    writeFileSync(join(cwd, `..${name}/sluice.yaml`), config(name));
    symlinkSync(`..${name}`, join(cwd, '..next'));
    renameSync(join(cwd, '..next'), join(cwd, '..data'));
  };
  publish('a');
  symlinkSync('..data/sluice.yaml', join(cwd, 'sluice.yaml'));
  const gateway = await Gateway.start({ cwd, env: { SLUICE_CONFIG: 'sluice.yaml' } });
  for (const name of ['b', 'c']) {
    publish(name);
    await eventually(async () => expect(await who(gateway)).toBe(name));
  }
});

test('a bad, empty or missing file leaves the old config running and says why, until it is repaired', async () => {
  const { gateway, file } = await start(config('a'));
  const faults: [() => void, RegExp][] = [
    [
      () => writeFileSync(file, config('b').replace('"targets"', '"target"')),
      /sluice.yaml:11: .*Did you mean "targets"/,
    ],
    [() => writeFileSync(file, ''), /is empty/],
    [() => writeFileSync(file, 'settings: {}'), /No provider is configured/],
    [() => rmSync(file), /cannot be read/],
  ];
  for (const [i, [cause, reason]] of faults.entries()) {
    cause();
    await reloads(gateway, 'error', i + 1);
    await eventually(() => expect(gateway.logs().findLast(({ level }) => level === 'error').msg).toMatch(reason));
    expect(await who(gateway)).toBe('a');
  }
  expect(await gateway.metric('sluice_config_last_reload_successful')).toBe(0);
  writeFileSync(file, config('b'));
  await eventually(async () => expect(await who(gateway)).toBe('b'));
  expect(await gateway.metric('sluice_config_last_reload_successful')).toBe(1);
});

test('SIGHUP reloads, and keeps a breaker unless the key has changed', async () => {
  const settings = { breaker_failures: 1, breaker_cooldown: '10m' };
  const { gateway, file } = await start(config('a', { settings }));
  const { model } = upstream.lane(inTurn(status(401), answer));
  await gateway.chat(model);
  gateway.child.kill('SIGHUP');
  await reloads(gateway, 'ok', 1);
  expect((await gateway.chat(model)).status).toBe(503);
  writeFileSync(file, config('a', { settings }, { api_key: 'sk-rotated' }));
  await reloads(gateway, 'ok', 2);
  expect((await gateway.chat(model)).status).toBe(200);
});

test('settings reload too, but for those that need a restart', async () => {
  const { gateway, file } = await start(config('a'));
  writeFileSync(file, config('a', { settings: { max_body_size: '1KiB', host: '127.0.0.2' } }));
  await reloads(gateway, 'ok', 1);
  expect((await gateway.chat('x', { pad: 'x'.repeat(2000) })).status).toBe(413);
  await eventually(() =>
    expect(gateway.stdout).toContain('settings.host has changed, and takes effect at the next start'),
  );
});

test('SIGHUP with no file does no harm', async () => {
  const gateway = await Gateway.start();
  gateway.child.kill('SIGHUP');
  await reloads(gateway, 'ok', 1);
  expect((await gateway.chat('demo')).status).toBe(200);
});

test('the series of a removed model go one reload later, and the others keep their counts', async () => {
  const having = (...names: string[]) =>
    config('a', { models: Object.fromEntries(names.map((name) => [name, { targets: [{ provider: 'p' }] }])) });
  const { gateway, file } = await start(having('kept', 'old'));
  await Promise.all([gateway.chat('kept'), gateway.chat('old')]);
  const counts = () => Promise.all(['kept', 'old'].map((model) => gateway.metric('sluice_requests_total', { model })));
  writeFileSync(file, having('kept'));
  await reloads(gateway, 'ok', 1);
  expect(await counts()).toEqual([1, 1]);
  writeFileSync(file, having('kept', 'new'));
  await reloads(gateway, 'ok', 2);
  await gateway.chat('kept');
  expect(await counts()).toEqual([2, 0]);
  writeFileSync(file, having('kept', 'old'));
  await reloads(gateway, 'ok', 3);
  await gateway.chat('old');
  expect(await counts()).toEqual([2, 1]);
});
