import { ByteList, unsupportedByTarget } from '@sluice/core';
import type { AttemptContext, DialectPlan } from '../client-request';
import type { Destination } from '../destination';
import { JsonFields } from '../json/json-fields';
import { JsonReader } from '../json/json-reader';
import { JsonSplice } from '../json/json-splice';
import { countOf, parseObject } from '../json/json-value';
import { Dropped, RESTRICTIONS } from '../neutral/dropped';
import { readerFor } from '../reader-for';

const VERSION = 'bedrock-2023-05-31';

/** The top-level fields that InvokeModel accepts for Claude. Bedrock refuses any other. */
const ACCEPTED = new Set([
  ...['messages', 'system', 'max_tokens', 'stop_sequences', 'temperature', 'top_p', 'top_k', 'tools', 'tool_choice'],
  ...['thinking', 'output_config', 'output_format', 'context_management', 'metadata'],
]);
/** The fields that InvokeModel takes in its URL, or that the gateway writes itself. */
const MOVED = new Set(['model', 'stream', 'anthropic_version']);
/** The fields that Bedrock lacks, and without which a request would mean something else. */
const ESSENTIAL = new Set(['container', 'compaction', 'resumption', 'thread', ...RESTRICTIONS]);

/** Returns true if the destination is Claude on Bedrock, which also takes a Messages body through InvokeModel. */
export function canInvoke({ platform, rules }: Destination): boolean {
  return platform === 'bedrock' && rules.family === 'claude';
}

/** Turns a plan for Anthropic's Messages API, or for its token counter, into a plan for Bedrock's InvokeModel. */
export function asInvokePlan(plan: DialectPlan, context: AttemptContext): DialectPlan {
  const dropped = new Dropped();
  dropped.addAll(plan.dropped?.split(', ') ?? []);
  const isCount = plan.route === 'count-messages';
  const body = writeBody(plan.body, plan.headers?.get('anthropic-beta'), isCount, dropped);
  const common = { route: plan.route, dropped: dropped.header, rewritten: true };
  if (isCount) {
    const counted = Buffer.from(`{"input":{"invokeModel":{"body":"${body.join().toString('base64')}"}}}`);
    return {
      ...common,
      body: ByteList.of(counted),
      ...readerFor({ type: 'count', field: 'inputTokens', passesThrough: false }, context),
    };
  }
  return { ...common, body, framing: 'aws', ...readerFor({ type: 'invoke', inner: plan.format }, context) };
}

function writeBody(body: ByteList, betas: string | undefined, isCount: boolean, dropped: Dropped): ByteList {
  const splice = new JsonSplice(body);
  body.read((bytes) => {
    const fields = new JsonFields(new JsonReader(bytes));
    const removed = fields.list.filter(({ name }) => !ACCEPTED.has(name));
    for (const { name, type } of removed) {
      if (type === 'null' || MOVED.has(name)) continue;
      if (ESSENTIAL.has(name)) throw unsupportedByTarget(`"${name}"`, name);
      dropped.add(name);
    }
    splice.remove(fields, removed);
    // Bedrock counts only a request that it could run, which needs a token cap above the thinking budget.
    const cap = isCount && fields.find('max_tokens') === undefined ? thinkingBudget(bytes, fields) + 1 : undefined;
    const added = {
      anthropic_version: VERSION,
      anthropic_beta: betas?.split(',').map((beta) => beta.trim()),
      max_tokens: cap,
    };
    const end = bytes.lastIndexOf(0x7d);
    splice.replace(end, end, `,${JSON.stringify(added).slice(1, -1)}`);
  });
  return splice.apply();
}

function thinkingBudget(bytes: Buffer, fields: JsonFields): number {
  const field = fields.find('thinking');
  return countOf(field && parseObject(bytes.toString('utf8', field.valueStart, field.end))?.budget_tokens);
}
