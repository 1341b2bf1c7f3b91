import type { Provider } from '../provider';
import { number } from '../report/format';
import { atLeast, exactly, none, type Check } from './check';
import type { Gateway } from './gateway';
import type { Fakes, Fate } from './steady-config';

interface Tokens {
  readonly input_tokens?: number | null;
  readonly output_tokens?: number | null;
}

interface Row extends Tokens {
  readonly id: string;
  readonly cache: string | null;
  readonly error_code: string | null;
  readonly attempts: readonly (Tokens & { provider: string; outcome: string; status: number | null })[];
}

/** What the clients know. */
interface Seen {
  /** Each request that got a 200, by its id. */
  readonly answered: ReadonlyMap<string, string>;
  readonly extraCalls: number;
}

interface Counts {
  requests: number;
  completed: number;
  input_tokens: number;
  output_tokens: number;
}

async function* rowsOf(gateway: Gateway): AsyncGenerator<Row> {
  for (let query: string | undefined = ''; query !== undefined;) {
    const page: { data: Row[]; next_cursor: string | null } = await gateway.admin(
      `/admin/v1/requests?limit=1000${query}`,
    );
    yield* page.data;
    query = page.next_cursor === null ? undefined : `&cursor=${encodeURIComponent(page.next_cursor)}`;
  }
}

async function countsOf(fake: Provider): Promise<Counts & { open: number }> {
  return (await (await fetch(new URL('/stats', fake.upstream.baseUrl))).json()) as Counts & { open: number };
}

/** Compares every row with the providers' own counts. */
export async function reconcile(gateway: Gateway, fakes: Fakes, { answered, extraCalls }: Seen): Promise<Check[]> {
  const blank = (): Counts & { heard: number } => ({
    ...{ requests: 0, completed: 0, input_tokens: 0, output_tokens: 0, heard: 0 },
  });
  const ledger = { sound: blank(), faulty: blank(), left: blank() };
  const missing = new Map(answered);
  let [hits, stalled] = [0, 0];
  for await (const row of rowsOf(gateway)) {
    missing.delete(row.id);
    if (row.cache === 'hit') hits++;
    if (row.error_code === 'client_stalled') stalled++;
    for (const attempt of row.attempts) {
      const counts = ledger[attempt.provider.split('-')[0] as Fate];
      counts.requests++;
      if (attempt.status !== null) counts.heard++;
      if (attempt.outcome !== 'ok') continue;
      const { input_tokens, output_tokens } = row.attempts.length === 1 ? row : attempt;
      counts.completed++;
      counts.input_tokens += input_tokens ?? 0;
      counts.output_tokens += output_tokens ?? 0;
    }
  }
  const [sound, faulty, left] = await Promise.all([
    countsOf(fakes.sound),
    countsOf(fakes.faulty),
    countsOf(fakes.left),
  ]);
  return [
    none('Answers with no row', [...missing.values()], answered.size),
    exactly('Ledger: answered calls', ledger.sound.completed + extraCalls, sound.requests),
    exactly('Ledger: their input tokens', ledger.sound.input_tokens, sound.input_tokens),
    exactly('Ledger: their output tokens', ledger.sound.output_tokens, sound.output_tokens),
    exactly('Ledger: failed calls', ledger.faulty.requests - ledger.faulty.completed, faulty.requests),
    {
      // A call that is given up may or may not have reached the provider.
      name: 'Calls whose client left, by the provider',
      measured: number(left.requests),
      wanted: `${number(ledger.left.heard)} to ${number(ledger.left.requests)}`,
      passed: left.requests >= ledger.left.heard && left.requests <= ledger.left.requests,
    },
    exactly('Calls left open at the providers', sound.open + faulty.open + left.open, 0),
    atLeast('Cache hits', hits, 1),
    atLeast('Stalled readers cut off', stalled, 1),
  ];
}
