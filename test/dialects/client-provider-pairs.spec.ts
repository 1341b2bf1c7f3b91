import fc from 'fast-check';
import { CITY, CLIENTS, SENTENCE, TOOLS, sdkClients, type Answer, type Ask } from '../support/clients';
import { Fleet, KINDS } from '../support/fleet';
import { MASTER_KEY } from '../support/gateway';

let fleet: Fleet;
let clients: ReturnType<typeof sdkClients>;

beforeAll(async () => {
  fleet = await Fleet.start();
  clients = sdkClients(fleet.gateway.url, MASTER_KEY);
});

const PAIRS = CLIENTS.flatMap((client) => Object.keys(KINDS).map((kind) => ({ client, kind })));
const PASSES_THROUGH = /^(?:chat chat|responses (?:responses|azure)|messages (?:anthropic|vertex-claude))$/;

/** The field in which each provider takes its signature back. The fakes refuse one that is wrong. */
const SIGNATURE = /"(?:signature|thoughtSignature|encrypted_content)":"(?!skip_)[^"]{16,}"/;

describe.each(PAIRS)('a $client client and a $kind provider', ({ client, kind }) => {
  describe.each([false, true])('stream: %s', (stream) => {
    const ask = (prompt: string, more: Partial<Ask> = {}) => clients[client]({ model: kind, stream, prompt, ...more });

    test('text, with the usage that the provider counted', async () => {
      const before = { ...fleet.fakes[kind]!.stats };
      const answer = await ask('Grüß dich, 世界 🌍', { system: 'Be brief.' });
      const after = fleet.fakes[kind]!.stats;
      expect(answer).toMatchObject({ text: SENTENCE, finish: 'stop', calls: [] });
      expect(answer.tokens).toEqual([
        after.input_tokens - before.input_tokens,
        after.output_tokens - before.output_tokens,
      ]);
      expect(fleet.last.raw).toMatch(/Be brief\..*Grüß dich, 世界 🌍|Grüß dich, 世界 🌍.*Be brief\./s);
    });

    test('a two-turn loop of parallel tools, one without arguments', async () => {
      const prompt = '[fake: calls=2 say=3]';
      const first = await ask(prompt, { tools: TOOLS });
      expect(first).toMatchObject({ text: 'Hello from the', finish: 'tool_calls' });
      expect(first.calls.map(({ name, args }) => [name, args])).toEqual([
        ['weather', { city: 'fake', people: 1 }],
        ['clock', {}],
      ]);
      const second = await ask(prompt, { tools: TOOLS, history: first.next(['sunny ☀', 'noon']) });
      expect(second).toMatchObject({ text: 'Results: sunny ☀ | noon', finish: 'stop' });
    });

    test('a forced tool', async () => {
      expect((await ask('Hello', { tools: TOOLS, force: 'clock' })).calls).toMatchObject([{ name: 'clock', args: {} }]);
    });

    // A client that drops what its own provider needs would be refused without a gateway too.
    test.each(PASSES_THROUGH.test(`${client} ${kind}`) ? [false] : [false, true])(
      'signed reasoning returns (bare: %s)',
      async (bare) => {
        const prompt = `[fake: calls=2] ${client} ${stream} ${bare}`;
        const first = await ask(prompt, { tools: TOOLS, thinking: true });
        expect(first).toMatchObject({ reasoning: 'Let me think.', finish: 'tool_calls' });
        const second = await ask(prompt, { tools: TOOLS, thinking: true, history: first.next(['a', 'b'], bare) });
        expect(second).toMatchObject({ text: 'Results: a | b', reasoning: 'Let me think.' });
        expect(SIGNATURE.test(fleet.last.raw)).toBe(kind !== 'chat');
        expect(fleet.last.raw).not.toContain('sluice.1.');
      },
    );

    test('an image and a PDF', async () => {
      expect((await ask('Look', { image: true, pdf: true })).text).toBe('Saw: image/png:16 | application/pdf:13');
    });

    test('structured output', async () => {
      const { text, finish } = await ask('Hello', { schema: CITY });
      expect([JSON.parse(text), finish]).toEqual([{ city: 'fake', people: 1 }, 'stop']);
    });

    test('truncation', async () => {
      const answer = await ask('[fake: tokens=40]', { maxTokens: 17 });
      expect(answer).toMatchObject({ text: `${SENTENCE} Hello`, finish: 'length', tokens: [expect.any(Number), 17] });
    });

    test.each(['error', 'cut'])('a failure (%s) amid the response is one for the client too', async (fault) => {
      const sent = await fleet.during(() =>
        expect(ask(`[fake: ${fault}=3]`)).rejects.toThrow(/provider|script|overloaded/i),
      );
      expect(sent).toHaveLength(stream ? 1 : 3);
    });
  });

  test('a folded stream equals the whole reply', async () => {
    const args = fc.dictionary(
      fc.stringMatching(/^[a-z]{1,6}$/),
      fc.oneof(fc.string({ unit: 'grapheme' }), fc.integer()),
      { maxKeys: 3, noNullPrototype: true },
    );
    const plans = fc.record({
      tokens: fc.nat(40),
      calls: fc.nat(3),
      say: fc.nat(4),
      args,
      thinking: fc.boolean(),
      maxTokens: fc.option(fc.integer({ min: 16, max: 30 }), { nil: undefined }),
    });
    const meaning = ({ text, reasoning, calls, finish, tokens, raw }: Answer) => ({
      ...{ text, reasoning, finish, tokens },
      calls: calls.map(({ name, args }) => [name, args]),
      order: (raw.content ?? raw.output ?? []).map(({ type }: any) => type),
    });
    await fc.assert(
      fc.asyncProperty(plans, async ({ tokens, calls, say, args, thinking, maxTokens }) => {
        const calling =
          calls > 0 ? `calls=${calls} say=${say} args=${Buffer.from(JSON.stringify(args)).toString('base64url')}` : '';
        const ask = {
          model: kind,
          prompt: `[fake: tokens=${tokens} ${calling}]`,
          tools: TOOLS,
          thinking,
          maxTokens: thinking ? undefined : maxTokens,
        };
        const [whole, folded] = await Promise.all([false, true].map((stream) => clients[client]({ ...ask, stream })));
        expect(meaning(folded!)).toEqual(meaning(whole!));
      }),
      { numRuns: 15 },
    );
  });
});

describe.each(CLIENTS)("a %s client's conversation moves between providers", (client) => {
  const kinds = ['anthropic', 'gemini', 'responses', 'bedrock', 'chat'];
  test.each(kinds.flatMap((from) => kinds.filter((to) => to !== from).map((to) => [from, to])))(
    'from %s to %s, and no signature goes with it',
    async (from, to) => {
      const ask = { stream: true, prompt: `[fake: calls=2] ${from} ${to}`, tools: TOOLS, thinking: true };
      const first = await clients[client]({ ...ask, model: from });
      const second = await clients[client]({ ...ask, model: to, history: first.next(['a', 'b']) });
      expect(second.text).toBe('Results: a | b');
      expect(fleet.last.raw).not.toMatch(SIGNATURE);
      expect(fleet.last.raw).not.toContain('sluice.1.');
    },
  );
});

test('nothing is left held', () => fleet.gateway.expectIdle());
