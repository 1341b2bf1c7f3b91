import { execFile, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import type { ContainerDefinition } from '../definition';
import { ROOT } from '../paths';
import { KEY, whenReady, type Target } from '../target';
import { Container } from './container';
import { dockerEnvironment, type Engine } from './engine';

const FILE = join(ROOT, 'docker-compose.yml');

/** Returns the tag of a compose service's image. */
export function versionOf(service: string): string {
  const { services } = parse(readFileSync(FILE, 'utf8'), { merge: true }) as {
    services: Record<string, { image: string } | undefined>;
  };
  const image = services[service]?.image;
  if (image === undefined) throw new Error(`docker-compose.yml has no service "${service}".`);
  return image.slice(image.lastIndexOf(':') + 1);
}

/**
 * Runs the compose file as a separate project, on ports that Docker chooses. The project's containers and volumes are
 * removed when the benchmark exits.
 */
export class Compose {
  private readonly args = [
    ...['compose', '--file', FILE, '--env-file', '/dev/null', '--profile', '*'],
    ...['--project-name', `sluice-bench-${randomBytes(4).toString('hex')}`],
  ];
  private readonly env: NodeJS.ProcessEnv = { ...dockerEnvironment(), SLUICE_MASTER_KEY: KEY };

  constructor(private readonly engine: Engine) {
    for (const [name] of readFileSync(FILE, 'utf8').matchAll(/(?<=\$\{)\w+_PORT/g)) this.env[name] = '0';
    process.on('exit', () =>
      spawnSync('docker', [...this.args, 'down', '--volumes', '--timeout', '0'], { env: this.env }),
    );
  }

  /** Starts a fresh container. The measured start-up time excludes building and pulling the image. */
  async start(
    definition: ContainerDefinition,
    cores: readonly number[] | undefined,
  ): Promise<Target & { child: Container }> {
    const { service } = definition;
    // The first `up` starts the service's dependencies. They stay running while the service's container is recreated.
    await this.run('up', '--detach', service);
    const remove = async (): Promise<void> => {
      await this.run('stop', '--timeout', '0', service);
      await this.run('rm', '--force', service);
    };
    await remove();
    await this.run('up', '--no-start', '--no-deps', '--no-recreate', service);
    const id = (await this.run('ps', '--all', '--quiet', service)).trim();
    if (cores !== undefined) await this.engine.call(`/containers/${id}/update`, { CpusetCpus: cores.join(',') });
    const startedAt = performance.now();
    await promisify(execFile)('docker', ['start', id], { env: this.env });
    const child = await Container.open(this.engine, id, remove);
    const output = (): Promise<string> => this.run('logs', '--tail', '20', service);
    return { ...(await whenReady(definition, { origin: child.origin, child, startedAt, output })), child };
  }

  private async run(...args: string[]): Promise<string> {
    const options = { env: this.env, maxBuffer: 2 ** 26 };
    try {
      return (await promisify(execFile)('docker', [...this.args, ...args], options)).stdout;
    } catch (error) {
      const { stderr = '' } = error as { stderr?: string };
      throw new Error(`docker compose ${args.join(' ')} failed. ${stderr.trim().slice(-600)}`, { cause: error });
    }
  }
}
