import { parse, stringify } from 'yaml';
import { flushJournal, ledgerSize } from '../admin';
import { readDefinition, type Definition } from '../definition';
import { printSetting, printTable } from '../features/print';
import { CONNECTIONS, cpuAgainst } from '../features/rounds';
import { CHAT, fieldsOf } from '../features/workloads';
import { Cell } from '../figures';
import { wrkClosedLoop, type Generator } from '../load';
import { KINDS, toolCalls, type ToolCase } from '../mcp/tool-calls';
import { measure } from '../measure';
import { rotated } from '../plan';
import { KEY_POLICY } from '../policies';
import { Provider } from '../provider';
import { faultsOf, type Measurement, type Setting } from '../results';
import type { RunningInstance } from '../running-instance';
import { startTarget, type Target } from '../target';

export interface McpFlags {
  readonly rounds: number;
  readonly time: number;
}

interface Case {
  readonly name: string;
  /** Absent for the small chat. */
  readonly tool?: ToolCase;
}

interface Rig {
  readonly target: Target & { child: RunningInstance };
  readonly provider: Provider;
  readonly pinning: Setting['pinning'];
}

/** Every load uses one stored key, which has limits and a budget. */
const CLIENT_KEY: Partial<Definition> = { key_request: JSON.stringify({ ...KEY_POLICY, tools: KINDS }) };

const KIND_NAMES = { stateless: 'stateless', session: 'session-based' };

const BASELINE: Case = { name: CHAT.name };
const CASES: readonly Case[] = [
  BASELINE,
  ...[false, true].flatMap((isJoined) =>
    KINDS.flatMap((client) =>
      KINDS.map((server) => ({
        name: `${isJoined ? '/mcp' : '/mcp/NAME'}, ${KIND_NAMES[client]} client, ${KIND_NAMES[server]} server`,
        tool: { isJoined, client, server },
      })),
    ),
  ),
];

/** Runs `bench mcp`, which compares relayed tool calls with a small chat in one gateway. Rejects at the first fault. */
export async function mcp({ rounds, time }: McpFlags): Promise<number> {
  const { pinning } = printSetting(`--rounds ${rounds} --time ${time}`);
  const provider = await Provider.start(pinning?.load);
  const { upstream } = provider;
  const target = await startTarget(definitionFor(upstream.baseUrl), { upstream, cores: pinning?.target });
  const rig = { target, provider, pinning };
  await printTable('Cost of a tool call', async () => {
    console.error('  warming up');
    // The tool calls share their code, so the chat warms up for as long as all of them together.
    for (const one of CASES.toReversed()) await load(rig, one, ((one.tool ? 1 : CASES.length - 1) * time) / 1000, 0);
    const all: Measurement[] = [];
    for (let round = 1; round <= rounds; round++) {
      console.error(`  round ${round}`);
      for (const one of rotated(round, CASES)) all.push(await load(rig, one, time / 1000, round));
    }
    const cellOf = ({ name }: Case): Cell => new Cell(all.filter((measurement) => measurement.case === name));
    const rows = CASES.map((one) => [one.name, cpuAgainst(cellOf(one), one.tool && cellOf(BASELINE))]);
    return { head: ['Request', 'CPU µs'], rows };
  });
  return 0;
}

/** The servers have a price, so that each call reserves and settles the key's budget. */
function definitionFor(providerUrl: string): Definition {
  const base = readDefinition('sluice');
  const headers = { authorization: 'Bearer ${PROVIDER_KEY}' };
  const servers = KINDS.map((kind) => [
    kind,
    { url: new URL(`/mcp/${kind}`, providerUrl).href, headers, price: 0.0001 },
  ]);
  const file = {
    ...(parse(base.files?.['sluice.yaml'] ?? '') as object),
    mcp_servers: Object.fromEntries(servers) as object,
  };
  return { ...base, ...CLIENT_KEY, files: { 'sluice.yaml': stringify(file, { aliasDuplicateObjects: false }) } };
}

function generatorFor({ target }: Rig, { tool }: Case, seconds: number): Generator | Promise<Generator> {
  const options = { connections: CONNECTIONS, seconds, waitForAll: true };
  return tool
    ? toolCalls(target, tool, options)
    : wrkClosedLoop({ ...options, fields: fieldsOf(CHAT, '{serial}'), expected: CHAT.expected });
}

/** Counts CPU until the ledger has stored the load, and checks that the server and the ledger saw each request once. */
async function load(rig: Rig, one: Case, seconds: number, round: number): Promise<Measurement> {
  const { target, provider, pinning } = rig;
  const generator = await generatorFor(rig, one, seconds);
  const served = (): Promise<number> => (one.tool ? provider.toolCalls() : provider.completed());
  const [rowsBefore, servedBefore] = [await ledgerSize(target), await served()];
  const sampler = target.child.sampler();
  await sampler.sample();
  const observed = await measure(generator, target, provider, pinning);
  await flushJournal(target);
  await sampler.sample();
  const measurement: Measurement = {
    ...{ target: 'sluice', case: one.name, phase: 'warm', round, readyMs: target.readyMs },
    ...{ ...observed, samples: sampler.samples, providerCompleted: (await served()) - servedBefore },
  };
  const { succeeded } = observed.load;
  const counts = { 'the server': measurement.providerCompleted, 'the ledger': (await ledgerSize(target)) - rowsBefore };
  const faults = faultsOf({ ...measurement, providerCompleted: Infinity });
  for (const [place, count] of Object.entries(counts))
    if (count !== succeeded) faults.push(`${place} counted ${count} requests, not ${succeeded}`);
  if (faults.length > 0) throw new Error(`${one.name}: ${faults.join(', ')}.`);
  return measurement;
}
