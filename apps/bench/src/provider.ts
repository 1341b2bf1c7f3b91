import { writeCertificate } from './certificate';
import type { Definition } from './definition';
import type { Compose } from './docker/compose';
import { freePort } from './free-port';
import type { RunningInstance } from './running-instance';
import { startTarget, type Target, type Upstream } from './target';

const DEFINITION: Definition = {
  name: 'fake-provider',
  title: 'The fake provider',
  command: ['{node}', '{root}/dist/apps/fake-provider/src/main.js', '--port', '{port}'],
  ready: '/health',
};

/** The fake provider, run as a separate process, or as a compose service so that containers can reach it. */
export class Provider {
  private constructor(
    private readonly running: Target & { child: RunningInstance },
    private readonly tls?: Upstream['tls'],
  ) {}

  /** With `tls`, a provider that runs as a process also listens for HTTPS, on a second port. */
  static async start(
    cores: readonly number[] | undefined,
    { compose, tls = false }: { compose?: Compose; tls?: boolean } = {},
  ): Promise<Provider> {
    const { command, ...common } = DEFINITION;
    if (compose !== undefined) return new Provider(await compose.start({ ...common, service: 'fake-provider' }, cores));
    const options = { upstream: { baseUrl: 'http://unused', key: '', model: '' }, cores };
    if (!tls) return new Provider(await startTarget(DEFINITION, options));
    const [{ certFile, keyFile }, port] = await Promise.all([writeCertificate(), freePort()]);
    const flags = ['--tls-port', `${port}`, '--tls-cert', certFile, '--tls-key', keyFile];
    const running = await startTarget({ ...common, command: [...command, ...flags] }, options);
    return new Provider(running, { baseUrl: `https://127.0.0.1:${port}/v1`, caFile: certFile });
  }

  get child(): RunningInstance {
    return this.running.child;
  }

  /**
   * The provider's URL, key and model. The model is a real one, so that a gateway has a name to rewrite and a price to
   * look up.
   */
  get upstream(): Upstream {
    return { baseUrl: this.running.baseUrl, key: 'sk-fake-provider', model: 'gpt-4o-mini', tls: this.tls };
  }

  /** The baseline target, which sends load straight to the provider with no gateway. */
  get direct(): Target {
    return { ...this.running, child: undefined, readyMs: null };
  }

  async completed(): Promise<number> {
    return (await this.stats()).completed;
  }

  async toolCalls(): Promise<number> {
    return (await this.stats()).tool_calls;
  }

  private async stats(): Promise<{ completed: number; tool_calls: number }> {
    const reply = await fetch(new URL('/stats', this.running.baseUrl));
    return (await reply.json()) as { completed: number; tool_calls: number };
  }
}
