import type { Provider } from '../provider';
import { number } from '../report/format';
import { atLeast, exactly, none, type Check } from './check';
import type { Gateway } from './gateway';
import type { FakeProviders, CallKind } from './steady-config';

interface Tokens {
  readonly input_tokens?: number | null;
  readonly output_tokens?: number | null;
}

export interface Row extends Tokens {
  readonly id: string;
  readonly endpoint: string;
  readonly cache: string | null;
  readonly error_code: string | null;
  readonly attempts: readonly (Tokens & { provider: string; outcome: string; status: number | null })[];
}

/** What the clients observed during the run. */
interface ClientRecords {
  /** A description of each request that got a 200, by request id. */
  readonly accepted: ReadonlyMap<string, string>;
  readonly extraCalls: number;
}

interface Counts {
  requests: number;
  completed: number;
  input_tokens: number;
  output_tokens: number;
}

interface ProviderCounts extends Counts {
  open: number;
  tool_calls: number;
}

export async function* rowsOf(gateway: Gateway): AsyncGenerator<Row> {
  for (let query: string | undefined = ''; query !== undefined;) {
    const page: { data: Row[]; next_cursor: string | null } = await gateway.admin(
      `/admin/v1/requests?limit=1000${query}`,
    );
    yield* page.data;
    query = page.next_cursor === null ? undefined : `&cursor=${encodeURIComponent(page.next_cursor)}`;
  }
}

async function countsOf(fake: Provider): Promise<ProviderCounts> {
  return (await (await fetch(new URL('/stats', fake.upstream.baseUrl))).json()) as ProviderCounts;
}

/** Compares the ledger's rows with the clients' records and the providers' own counts. */
export async function reconcile(
  gateway: Gateway,
  fakes: FakeProviders,
  { accepted, extraCalls }: ClientRecords,
): Promise<Check[]> {
  const blank = (): Counts & { withStatus: number } => ({
    ...{ requests: 0, completed: 0, input_tokens: 0, output_tokens: 0, withStatus: 0 },
  });
  const ledger = { healthy: blank(), faulty: blank(), abandoned: blank() };
  const missing = new Map(accepted);
  let [hits, stalled, toolCalls] = [0, 0, 0];
  for await (const row of rowsOf(gateway)) {
    missing.delete(row.id);
    if (row.cache === 'hit') hits++;
    if (row.error_code === 'client_stalled') stalled++;
    if (row.endpoint === 'mcp') toolCalls++;
    // A provider counts a realtime session's responses, and not the upgrade that opens the session.
    const isModelCall = row.endpoint !== 'mcp' && !(row.endpoint === 'realtime' && accepted.has(row.id));
    for (const attempt of isModelCall ? row.attempts : []) {
      const counts = ledger[attempt.provider.split('-')[0] as CallKind];
      counts.requests++;
      if (attempt.status !== null) counts.withStatus++;
      if (attempt.outcome !== 'ok') continue;
      const { input_tokens, output_tokens } = row.attempts.length === 1 ? row : attempt;
      counts.completed++;
      counts.input_tokens += input_tokens ?? 0;
      counts.output_tokens += output_tokens ?? 0;
    }
  }
  const [healthy, faulty, abandoned] = await Promise.all([
    countsOf(fakes.healthy),
    countsOf(fakes.faulty),
    countsOf(fakes.abandoned),
  ]);
  return [
    none('Responses with no row', [...missing.values()], accepted.size),
    exactly('Ledger: answered calls', ledger.healthy.completed + extraCalls, healthy.requests),
    exactly('Ledger: their input tokens', ledger.healthy.input_tokens, healthy.input_tokens),
    exactly('Ledger: their output tokens', ledger.healthy.output_tokens, healthy.output_tokens),
    exactly('Ledger: MCP calls', toolCalls, healthy.tool_calls),
    exactly('Ledger: failed calls', ledger.faulty.requests - ledger.faulty.completed, faulty.requests),
    {
      // An abandoned call may or may not have reached the provider, so the count is checked against a range.
      name: 'Calls whose client left, by the provider',
      measured: number(abandoned.requests),
      wanted: `${number(ledger.abandoned.withStatus)} to ${number(ledger.abandoned.requests)}`,
      passed: abandoned.requests >= ledger.abandoned.withStatus && abandoned.requests <= ledger.abandoned.requests,
    },
    exactly('Calls left open at the providers', healthy.open + faulty.open + abandoned.open, 0),
    atLeast('Cache hits', hits, 1),
    atLeast('Stalled readers cut off', stalled, 1),
  ];
}
