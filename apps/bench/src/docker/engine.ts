import { spawnSync } from 'node:child_process';
import { request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';

const TIMEOUT_MS = 30_000;

/** Returns the environment for the `docker` command: only the variables that locate its plug-ins and contexts. */
export function dockerEnvironment(): NodeJS.ProcessEnv {
  const wanted = /^(?:PATH|HOME|XDG_RUNTIME_DIR|DOCKER_\w+)$/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => wanted.test(name)));
}

/** A client for the Docker Engine API, which has cumulative counters where `docker stats` has only percentages. */
export class Engine {
  private constructor(private readonly socketPath: string) {}

  /**
   * Returns the engine of Docker's current context, if it is local and responds. A remote engine would add network
   * latency to the results.
   */
  static find(): Engine | undefined {
    const docker = (...args: string[]): string | undefined => {
      const options = { env: dockerEnvironment(), encoding: 'utf8', timeout: TIMEOUT_MS } as const;
      const { status, stdout } = spawnSync('docker', args, options);
      return status === 0 ? stdout.trim() : undefined;
    };
    const host = docker('context', 'inspect', '--format', '{{.Endpoints.docker.Host}}');
    if (!host?.startsWith('unix://') || docker('version') === undefined) return undefined;
    return new Engine(host.slice('unix://'.length));
  }

  /** Calls the API, with POST if there is a body and GET otherwise. */
  async call<T>(path: string, body?: object): Promise<T> {
    const options = {
      socketPath: this.socketPath,
      path,
      method: body === undefined ? 'GET' : 'POST',
      headers: { 'content-type': 'application/json' },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request(options, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body)),
    );
    const responseBody = await text(response);
    if (response.statusCode !== 200)
      throw new Error(`Docker responded to ${path} with ${response.statusCode}: ${responseBody}`);
    return JSON.parse(responseBody) as T;
  }
}
