import { readDefinition } from '../definition';
import { markdownTable, number } from '../report/format';
import { describeTarget } from '../setting';
import { startTarget, type Target } from '../target';

export interface CanaryFlags {
  readonly baseUrl: string;
  readonly model: string;
  readonly requests: number;
  readonly capField: string;
}

export const MAX_REQUESTS = 10;
const TOKEN_CAP = 16;

interface Chunk {
  readonly error?: unknown;
  readonly choices?: readonly { readonly finish_reason?: string | null }[];
  readonly usage?: { readonly prompt_tokens?: unknown; readonly completion_tokens?: unknown } | null;
}

/**
 * Sends a few requests with a token limit to a real provider, through each gateway. The provider's key is passed only
 * in the gateways' environment, their output is discarded, and only numbers are kept from a response.
 */
export async function canary(flags: CanaryFlags): Promise<number> {
  const key = process.env.CANARY_API_KEY;
  if (!key) throw new Error("Set CANARY_API_KEY to the provider's key.");
  // The URL and the model are written into the gateways' config files, so their characters are restricted.
  if (!/^https?:\/\/[\w.:/[\]-]+$/.test(flags.baseUrl))
    throw new Error('--base-url: expected a URL with no credentials or query.');
  if (!/^[\w.:/@-]+$/.test(flags.model)) throw new Error("--model: expected a model's name.");

  const rows: string[][] = [];
  let failed = false;
  for (const definition of ['sluice', 'litellm'].map(readDefinition)) {
    if (describeTarget({ ...definition, installed: undefined }).unavailable !== null) {
      console.error(`${definition.title} is unavailable: not installed.`);
      continue;
    }
    const upstream = { baseUrl: flags.baseUrl, key, model: flags.model };
    const target = await startTarget(definition, { upstream, cores: undefined, discardOutput: true });
    for (let i = 0; i < flags.requests; i++) {
      const { ok, cells } = await sendCanaryRequest(target, i % 2 === 1, flags.capField);
      rows.push([definition.title, ...cells]);
      failed ||= !ok;
      // Requests to a real provider cost money, so the first failure ends this gateway's run.
      if (!ok) break;
    }
    await target.child.stop();
  }
  const head = [
    'Gateway',
    'Kind',
    'Status',
    'Complete',
    'First byte ms',
    'Last byte ms',
    'Input tokens',
    'Output tokens',
  ];
  console.log(markdownTable({ head, rows }));
  return failed ? 1 : 0;
}

async function sendCanaryRequest(
  target: Target,
  stream: boolean,
  capField: string,
): Promise<{ ok: boolean; cells: string[] }> {
  const kind = stream ? 'stream' : 'whole';
  const body = JSON.stringify({
    model: target.chatModel,
    messages: [{ role: 'user', content: 'Say hello.' }],
    [capField]: TOKEN_CAP,
    ...(stream && { stream, stream_options: { include_usage: true } }),
  });
  const startedAt = performance.now();
  try {
    const headers = { ...target.headers, 'content-type': 'application/json' };
    const reply = await fetch(`${target.baseUrl}/chat/completions`, {
      method: 'POST',
      headers,
      body,
      signal: AbortSignal.timeout(60_000),
    });
    const firstByteMs = performance.now() - startedAt;
    const text = await reply.text();
    const lastByteMs = performance.now() - startedAt;
    const chunks = (!reply.ok ? [] : stream ? (text.match(/(?<=^data: ?)\{.*/gm) ?? []) : [text]).map(
      (json) => JSON.parse(json) as Chunk,
    );
    const ok = chunks.some(({ choices }) => choices?.[0]?.finish_reason) && !chunks.some(({ error }) => error);
    const usage = chunks.findLast((chunk) => chunk.usage)?.usage;
    const figures = [firstByteMs, lastByteMs, usage?.prompt_tokens, usage?.completion_tokens];
    return {
      ok,
      cells: [
        kind,
        `${reply.status}`,
        ok ? 'yes' : 'no',
        ...figures.map((value) => number(typeof value === 'number' ? value : null)),
      ],
    };
  } catch {
    // The error is not shown, since its message can quote the response.
    return { ok: false, cells: [kind, 'unreadable', 'no', '', '', '', ''] };
  }
}
