import { NO_USAGE, addUsage, totalTokens, type Counts, type SubCall, type Usage } from '@sluice/core';
import { countOf, isObject, objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { cacheLifetimes, countedTools, joinTiers, labelOf, tierOf, withTool } from '../usage-fields';

/** Anthropic does not bill a refusal in these categories if it comes before any output. */
const FREE_REFUSALS: ReadonlySet<unknown> = new Set(['cyber', 'cryptanalysis', 'general_harms', null]);

const MAX_FALLBACKS = 32;

/** Collects the usage of one message, streamed or not. */
export class MessagesUsage {
  /** The usage so far, or `undefined` until the provider has reported some. */
  value: Usage | undefined = undefined;
  private fields: JsonObject = {};
  /**
   * The hosted tool calls seen in the content. The provider's counters take precedence, but do not cover every tool.
   */
  private calls: Counts | undefined = undefined;
  private codeRunsSearches = false;
  private refusedForFree = false;
  /** For each model that handed over to a fallback model, whether its refusal is in a free category. */
  private readonly isRefusalFree: boolean[] = [];

  /** Reads a complete message, or the message that starts a stream. */
  message(message: JsonObject): void {
    this.fields = {};
    this.value = undefined;
    for (const block of objectsOf(message.content)) this.block(block);
    this.delta(message.usage, message);
  }

  block(block: JsonObject): void {
    if (block.type === 'fallback' && this.isRefusalFree.length < MAX_FALLBACKS)
      this.isRefusalFree.push(FREE_REFUSALS.has(objectOf(block.trigger).category));
    if (block.type !== 'server_tool_use') return;
    const tool = textOf(block.name).replace(/^\w+_(?=code_execution$)/, '');
    this.codeRunsSearches ||= /^web_/.test(tool) && textOf(objectOf(block.caller).type).startsWith('code_execution');
    this.calls = withTool(this.calls, tool || 'other', 1);
    if (this.value !== undefined) this.value = { ...this.value, tools: this.tools(this.calls) };
  }

  /**
   * Reads a usage update. A stream reports running totals, so each field that is present replaces the earlier value.
   */
  delta(usage: unknown, stop: JsonObject): void {
    this.refusedForFree ||= stop.stop_reason === 'refusal' && FREE_REFUSALS.has(objectOf(stop.stop_details).category);
    if (!isObject(usage)) return;
    const fields: Record<string, unknown> = { ...this.fields };
    for (const name of FIELDS) fields[name] = usage[name] ?? fields[name];
    const read = this.read(fields);
    // All-zero counts are a placeholder from a server that reports usage later, or never.
    if (totalTokens(read) === 0 && this.value !== undefined) return;
    this.fields = fields;
    if (totalTokens(read) > 0) this.value = read;
  }

  private read(fields: JsonObject): Usage {
    const tokens = readTokens(fields);
    const own: Usage = {
      ...tokens,
      serviceTier: joinTiers(tierOf(fields.service_tier), tierOf(fields.speed), tierOf(fields.inference_geo)),
      tools: this.tools(this.calls, fields.server_tool_use),
      waived: (this.refusedForFree && tokens.output + tokens.reasoning === 0) || undefined,
    };
    return fields.iterations === undefined ? own : this.withIterations(own, objectsOf(fields.iterations));
  }

  private tools(calls: Counts | undefined, counters?: unknown): Counts | undefined {
    if (calls === undefined) return countedTools(counters);
    // A failed search has a block but is not billed. Code execution that only filters search results is free.
    const isCovered = (tool: string): boolean =>
      objectOf(counters)[`${tool}_requests`] !== undefined || (tool === 'code_execution' && this.codeRunsSearches);
    return Object.entries(calls).reduce(
      (tools, [tool, count]) => (isCovered(tool) ? tools : withTool(tools, tool, count)),
      countedTools(counters),
    );
  }

  /**
   * Adds the usage of sub-calls. The top-level counts cover only the model that responded. Compaction, advisors and
   * models that refused are billed in addition, each at its own model's rates.
   */
  private withIterations(own: Usage, iterations: readonly JsonObject[]): Usage {
    const fallback = iterations.findLast(({ type }) => type === 'fallback_message');
    const refusingModels: unknown[] = [];
    const subCalls = iterations.flatMap((iteration): SubCall[] => {
      const { type, model } = iteration;
      const isResponse = fallback === undefined || model === fallback.model;
      if (type === 'fallback_message' || ((type ?? 'message') === 'message' && isResponse)) return [];
      if (type === 'message' && !refusingModels.includes(model)) refusingModels.push(model);
      const usage = readTokens(iteration);
      const waived = type === 'message' && usage.output === 0 && this.isRefusalFree[refusingModels.indexOf(model)];
      return [{ model: modelOf(iteration), usage: { ...usage, waived } }];
    });
    const { input, cacheRead, cacheWrite, output, reasoning } = subCalls.reduce(
      (sum, { usage }) => addUsage(sum, usage),
      own,
    );
    const totals = { input, cacheRead, cacheWrite, output, reasoning };
    if (fallback === undefined) return subCalls.length === 0 ? own : { ...own, ...totals, subCalls };
    const { serviceTier, tools } = own;
    return {
      ...NO_USAGE,
      ...totals,
      serviceTier,
      tools,
      subCalls: [...subCalls, { model: modelOf(fallback), usage: own }],
    };
  }
}

const FIELDS = [
  ...['input_tokens', 'output_tokens', 'output_tokens_details', 'cache_read_input_tokens'],
  ...['cache_creation_input_tokens', 'cache_creation', 'server_tool_use', 'iterations'],
  ...['service_tier', 'speed', 'inference_geo'],
];

function modelOf({ model }: JsonObject): string | undefined {
  return typeof model === 'string' ? labelOf(model) : undefined;
}

function readTokens(counts: JsonObject): Usage {
  const output = countOf(counts.output_tokens);
  const reasoning = Math.min(countOf(objectOf(counts.output_tokens_details).thinking_tokens), output);
  const cacheWrite = countOf(counts.cache_creation_input_tokens);
  const { cacheWriteHour = 0, cacheWriteTtl } = cacheLifetimes(counts.cache_creation, cacheWrite);
  return {
    input: countOf(counts.input_tokens),
    cacheRead: countOf(counts.cache_read_input_tokens),
    cacheWrite,
    cacheWriteHour,
    cacheWriteTtl,
    output: output - reasoning,
    reasoning,
    estimated: false,
  };
}
