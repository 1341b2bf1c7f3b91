import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES } from '../../apps/bench/src/paths';
import { Process, ROOT, runToEnd, scratch } from '../support/gateway';
import { eventually } from '../support/wait';
import { bench } from './tools';

const FAKE = join(__dirname, 'fake-docker.mjs');
const COMPOSE = join(SERVICES, 'kubernetes/bin/docker-compose');

/** With no `fault`, no engine runs. */
async function runWith(fault: string | undefined) {
  const out = scratch({ docker: `#!/bin/sh\nexec "${process.execPath}" "${FAKE}" "$@"\n` });
  chmodSync(join(out, 'docker'), 0o755);
  const DOCKER_HOST = `unix://${out}/docker.sock`;
  const engine =
    fault === undefined
      ? undefined
      : new Process({ command: [process.execPath, FAKE, 'engine'], env: { DOCKER_HOST, ROOT, FAULT: fault } });
  if (engine) await eventually(() => expect(engine.stderr).toContain('listening'));
  const launch = bench(['--mode', 'check', '--targets', 'sluice-container', '--out', out], { DOCKER_HOST });
  const run = await runToEnd({ ...launch, env: { ...launch.env, PATH: `${out}:${launch.env!.PATH}` } });
  const commands: string[][] = (engine?.stdout.trim().split('\n') ?? []).map((line) => JSON.parse(line));
  return { ...run, out, commands, ...JSON.parse(readFileSync(join(out, 'results.json'), 'utf8')) };
}

test.concurrent(
  "a container is measured by Docker's figures, an emulated one is labelled, and all is removed",
  async () => {
    const { code, stdout, measurements, commands, out } = await runWith('emulated');
    expect(code).toBe(0);
    const own = measurements.filter(({ target }: any) => target === 'sluice-container');
    expect(own.map(({ phase }: any) => phase).join()).toBe('warm,saturation,rate,rate,cold');
    for (const { samples, container, load } of own) {
      expect([load.failed, samples[0].cpuMs, samples.at(-1).cpuMs > 0, samples.at(-1).rssBytes]).toEqual([
        0,
        0,
        true,
        100 * 2 ** 20,
      ]);
      expect(container).toEqual({
        image: 'sluice-gateway:0.1.0',
        digest: `sha256:${'1'.repeat(64)}`,
        imageBytes: 300 * 2 ** 20,
        emulated: 'amd64 on arm64',
        restarts: 0,
        oomKilled: false,
      });
    }
    expect(stdout).toMatch(
      /^\| Sluice, container \(emulated\) \| sluice-gateway:0.1.0 \| sha256:1+ \| 300 \| 0 \| no \| amd64 on arm64 \|$/m,
    );
    expect(readFileSync(join(out, 'cpu.svg'), 'utf8')).toContain('(emulated)');
    expect(commands.at(-1)).toEqual(expect.arrayContaining(['down', '--volumes']));

    // The real Compose understands each command as far as it can without an engine, which is up to connecting to one.
    const env = { DOCKER_HOST: `unix://${out}/none.sock`, HOME: out, GATEWAY_PORT: '0', FAKE_PROVIDER_PORT: '0' };
    for (const [first, ...args] of commands)
      if (first === 'compose')
        expect(spawnSync(COMPOSE, args, { env, encoding: 'utf8' }).stderr).toContain('none.sock');
  },
  120_000,
);

test.concurrent(
  'a container that was killed for memory fails the run',
  async () => {
    const { code, stdout } = await runWith('oom');
    expect([code, stdout]).toEqual([1, expect.stringContaining('its container was restarted, killed for memory')]);
  },
  120_000,
);

test.concurrent(
  'with no engine, a container is reported as unavailable',
  async () => {
    const { code, stderr } = await runWith(undefined);
    expect([code, stderr]).toEqual([
      0,
      expect.stringContaining('Sluice, container is unavailable: no local Docker engine'),
    ]);
  },
  120_000,
);
