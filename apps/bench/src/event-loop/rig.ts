import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Child, scratchFolder } from '../children';
import { freePort } from '../free-port';
import { smallResponse, type ProviderReply } from './responses';
import type { Case } from './cases';

const MASTER_KEY = 'sk-event-loop-benchmark-master-key-0123456789';
const PROVIDERS = {
  chat: { type: 'openai-compatible', model: 'qwen3' },
  responses: { type: 'openai', api: 'responses', model: 'gpt-5' },
  messages: { type: 'anthropic', model: 'claude-sonnet-4-5' },
  gemini: { type: 'gemini', model: 'gemini-2.5-flash' },
  converse: { type: 'bedrock', region: 'us-east-1', model: 'amazon.nova-pro-v1:0' },
};

export interface Hold {
  readonly status: number;
  readonly holdMs: number;
  readonly totalMs: number;
}

/** A gateway with default limits, in front of a provider that sends each case's prepared replies. */
export class Rig {
  private replies: ProviderReply[] = [];
  private loggedKey = '';
  private gateway!: Child;
  private url = '';
  private readonly provider: Server = createServer((request, response) =>
    request.resume().on('end', () => {
      const {
        status = 200,
        type = 'application/json',
        body,
      } = this.replies.shift() ?? smallResponse(request.url ?? '');
      response.writeHead(status, { 'content-type': type }).end(body);
    }),
  );

  /** `main` is the gateway's entry point. */
  static async start(main: string): Promise<Rig> {
    const rig = new Rig();
    await once(rig.provider.listen(0, '127.0.0.1'), 'listening');
    const [folder, port] = [scratchFolder(), await freePort()];
    writeFileSync(join(folder, 'sluice.yaml'), JSON.stringify(configFor((rig.provider.address() as AddressInfo).port)));
    rig.url = `http://127.0.0.1:${port}`;
    rig.gateway = new Child({
      command: [
        process.execPath,
        '--require',
        join(__dirname, 'hook.js'),
        main,
        'serve',
        '--config',
        'sluice.yaml',
        '--port',
        `${port}`,
      ],
      folder,
      env: { SLUICE_MASTER_KEY: MASTER_KEY, SLUICE_DATA_DIR: join(folder, 'data') },
      cores: undefined,
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    while (
      !(await fetch(`${rig.url}/health/ready`).then(
        ({ ok }) => ok,
        () => false,
      ))
    ) {
      if (!rig.gateway.alive) throw new Error('The gateway did not start.');
      await sleep(50);
    }
    await rig.post('/admin/v1/teams', JSON.stringify({ name: 'logged', log_content: true }));
    const created = await rig.post('/admin/v1/keys', JSON.stringify({ name: 'logged', team: 'logged' }));
    rig.loggedKey = ((await created.json()) as { key: string }).key;
    return rig;
  }

  /** Sends one case's request, and returns the longest hold of the gateway's event loop until the response has ended. */
  async measure({ path, request, replies, isLogged }: Case): Promise<Hold> {
    const body = request();
    this.replies = replies?.() ?? [];
    await this.takeLongestHold();
    // The histogram skips its first interval after a reset.
    await sleep(20);
    const since = performance.now();
    const response = await this.post(path, body, isLogged ? this.loggedKey : MASTER_KEY);
    await response.body?.pipeTo(new WritableStream());
    const totalMs = performance.now() - since;
    await sleep(20);
    return { status: response.status, holdMs: await this.takeLongestHold(), totalMs };
  }

  async stop(): Promise<void> {
    await this.gateway.stop();
    this.provider.close();
  }

  private post(path: string, body: string | FormData, key = MASTER_KEY): Promise<Response> {
    const type = typeof body === 'string' ? { 'content-type': 'application/json' } : undefined;
    return fetch(this.url + path, { method: 'POST', headers: { authorization: `Bearer ${key}`, ...type }, body });
  }

  private async takeLongestHold(): Promise<number> {
    this.gateway.process.send('report');
    return ((await once(this.gateway.process, 'message')) as [number])[0];
  }
}

/** Each provider has a model of its own name. The other models add one feature to the Chat provider. */
function configFor(port: number): object {
  const entries = Object.entries(PROVIDERS);
  const target = (provider: keyof typeof PROVIDERS, more = {}): object => ({
    targets: [{ provider, model: PROVIDERS[provider].model, price: { input: 1, output: 1 }, ...more }],
  });
  return {
    providers: Object.fromEntries(
      entries.map(([name, provider]) => [
        name,
        { ...provider, model: undefined, api_key: 'none', base_url: `http://127.0.0.1:${port}/${name}` },
      ]),
    ),
    models: {
      ...Object.fromEntries(entries.map(([name]) => [name, target(name as keyof typeof PROVIDERS)])),
      guarded: { ...target('chat'), guardrails: ['pii', 'secrets'] },
      prompted: { ...target('chat'), guardrails: ['prompt'] },
      checked: { ...target('chat'), guardrails: ['webhook'] },
      cached: { ...target('chat'), cache: { ttl: '1h' } },
      extended: target('chat', { extra_body: { top_k: 5 } }),
      fitted: target('chat', { model: 'o3', rules: { max_output_tokens: 8 } }),
      vectors: target('gemini', { model: 'gemini-embedding-001' }),
    },
    guardrails: {
      prompt: { type: 'system-prompt', text: 'Be brief.' },
      webhook: { type: 'webhook', url: `http://127.0.0.1:${port}/webhook`, timeout: '1m', on_failure: 'block' },
    },
  };
}
