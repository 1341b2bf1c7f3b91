import type { Effort } from '@sluice/core';
import type { RawJson } from '../json/raw-json';
import type { LazyText } from '../json/source-text';
import { Dropped } from './dropped';
import type { SignedReasoning } from './signed-reasoning';
import { ToolNames } from './tool-names';

/** Asks the provider to cache the prompt up to and including the marked part. */
export interface CacheMarker {
  readonly ttl: string | undefined;
}

export interface Text {
  readonly type: 'text';
  readonly text: LazyText;
  cache?: CacheMarker;
}

export type MediaSource = { readonly mediaType: string; readonly base64: string } | { readonly url: string };

export interface Media {
  readonly type: 'image' | 'document' | 'audio';
  readonly source: MediaSource;
  readonly filename?: string;
  readonly detail?: string;
  cache?: CacheMarker;
}

export interface Reasoning {
  readonly type: 'reasoning';
  readonly text: string;
  /** Absent if the reasoning did not come through one of the gateway's translations. */
  readonly signed: SignedReasoning | undefined;
}

export interface Call {
  readonly type: 'call';
  readonly id: string;
  readonly name: string;
  /** The arguments as the model wrote them, which are not always valid JSON. */
  readonly arguments: string;
  cache?: CacheMarker;
}

export interface Result {
  readonly type: 'result';
  /** Empty if the client gave no id. */
  readonly callId: string;
  /** The tool's name, if the client gave it. The name labels a result that has no call. */
  readonly name?: string;
  readonly content: readonly Content[];
  readonly isError: boolean;
  cache?: CacheMarker;
}

export type Content = Text | Media;
export type AssistantPart = Text | Reasoning | Call;

export type Turn =
  | { readonly role: 'system'; parts: Text[] }
  | { readonly role: 'user'; parts: Content[] }
  | { readonly role: 'assistant'; parts: AssistantPart[] }
  | { readonly role: 'tool'; parts: Result[] };

export interface Tool {
  readonly name: string;
  readonly description: string | undefined;
  readonly schema: RawJson | undefined;
  readonly strict?: boolean;
  /** Anthropic's definition of the tool, if it is one of Claude's built-in tools. */
  readonly builtIn?: { readonly type: string };
  cache?: CacheMarker;
}

/** A client's offer of web search, which the provider runs. */
export interface WebSearch {
  /** The search's name in `x-sluice-dropped`. */
  readonly label: string;
  readonly allowedDomains: readonly string[];
  readonly blockedDomains: readonly string[];
  /** The user's approximate location, in the form that Anthropic and Responses share. */
  readonly location: object | undefined;
  readonly contextSize: string | undefined;
  /** True if the search may use only the provider's index, and must not reach live sites. */
  readonly isCachedOnly: boolean;
  readonly cache: CacheMarker | undefined;
  maxUses: number | undefined;
  isForced: boolean;
}

export type ToolChoice = 'auto' | 'none' | 'required' | { readonly name: string };

/** The required format of the output. Without a schema, any JSON object is acceptable. */
export interface OutputFormat {
  readonly schema: RawJson | undefined;
  readonly name?: string;
  readonly description?: string;
  readonly strict?: boolean;
}

/** A request for reasoning. With neither an effort nor a budget, the model decides how much to think. */
export interface Thinking {
  readonly effort?: Effort;
  readonly budget?: number;
}

export interface Sampling {
  temperature?: number;
  top_p?: number;
  top_k?: number;
  seed?: number;
  frequency_penalty?: number;
  presence_penalty?: number;
}

/** A request in the canonical form that all dialects share. Each attempt reads a new one from the client's bytes. */
export class Conversation {
  turns: Turn[] = [];
  tools: Tool[] = [];
  readonly toolNames = new ToolNames();
  search: WebSearch | undefined = undefined;
  toolChoice: ToolChoice | undefined = undefined;
  parallelCalls = true;
  format: OutputFormat | undefined = undefined;
  maxTokens: number | undefined = undefined;
  stop: readonly string[] = [];
  /** The stop sequences that the provider cannot apply, and that the gateway applies to the response instead. */
  gatewayStop: readonly string[] = [];
  sampling: Sampling = {};
  thinking: Thinking | undefined = undefined;
  /** True if the client asked to see the model's reasoning. */
  showsReasoning = false;
  /** A cache marker for the end of the prompt. */
  cache: CacheMarker | undefined = undefined;
  /** Fields that have the same meaning in Chat and Responses, and that no other dialect has. */
  readonly openaiFields: Record<string, unknown> = {};
  verbosity: string | undefined = undefined;
  readonly dropped = new Dropped();
  /** The `anthropic-beta` values that the written request needs in its header. */
  readonly betas: string[] = [];
  /** The tools that the model is not shown until a search finds them. */
  private deferred: Map<string, Tool> | undefined = undefined;
  private withdrawn: Set<string> | undefined = undefined;

  add(turn: Turn): void {
    if (this.deferred !== undefined) for (const part of turn.parts) if (part.type === 'call') this.load(part.name);
    appendTurn(this.turns, turn);
  }

  /** Adds a tool. If a tool is offered twice, the first definition is kept. */
  offer(tool: Tool, isDeferred = false): void {
    if (!this.toolNames.offerOnce(tool.name)) {
      if (!isDeferred) this.load(tool.name);
    } else if (isDeferred) (this.deferred ??= new Map<string, Tool>()).set(tool.name, tool);
    else this.tools.push(tool);
  }

  /** Shows a deferred tool to the model. Tools are listed in the order of loading, so earlier ones keep their places. */
  load(name: string): void {
    const tool = this.deferred?.get(name);
    if (tool === undefined) return;
    this.deferred?.delete(name);
    this.tools.push(tool);
  }

  /**
   * Loads a deferred tool that is forced. If the model has no search that the client runs, the other deferred tools are
   * loaded too, up to `most` tools in all. Call once, after the tool choice has been read.
   */
  settleDeferred(clientSearches: boolean, most = Infinity): void {
    if (this.deferred === undefined) return;
    if (typeof this.toolChoice === 'object') this.load(this.toolChoice.name);
    if (clientSearches && this.tools.length > 0) return;
    if (this.deferred.size > 0) this.dropped.add('defer_loading');
    for (const name of this.deferred.keys()) {
      if (this.tools.length < most) this.load(name);
      else this.dropped.add('tools.deferred');
    }
  }

  /** Keeps only the named tools, and the web search only if `allowsSearch`. */
  allowOnly(names: readonly string[], allowsSearch = false): void {
    if (!allowsSearch) this.search = undefined;
    for (const name of names) this.load(name);
    this.deferred = undefined;
    const allowed = new Set(names);
    this.tools = this.tools.filter(({ name }) => allowed.has(name));
  }

  /** Marks a tool as withdrawn or offered again. A conversation can do both. */
  setWithdrawn(name: string, withdrawn: boolean): void {
    if (withdrawn) (this.withdrawn ??= new Set()).add(name);
    else this.withdrawn?.delete(name);
  }

  /** Removes the withdrawn tools. Call once, after the whole request has been read. */
  removeWithdrawn(): void {
    if (this.withdrawn?.size) this.tools = this.tools.filter(({ name }) => !this.withdrawn?.has(name));
  }

  get thinks(): boolean {
    return this.thinking !== undefined && this.thinking.effort !== 'none';
  }

  /** A client that has asked for neither tools nor thinking expects its text in the first block, and no bare signature. */
  get acceptsSignatures(): boolean {
    return this.tools.length > 0 || this.thinks;
  }

  get forcesTool(): boolean {
    return this.toolChoice === 'required' || typeof this.toolChoice === 'object' || this.search?.isForced === true;
  }
}

export function text(value: LazyText): Text {
  return { type: 'text', text: value };
}

/** Appends a turn, merging it into the last turn if both have the same role. */
export function appendTurn(turns: Turn[], turn: Turn): void {
  const last = turns.at(-1);
  if (last?.role !== turn.role) turns.push(turn);
  else for (const part of turn.parts) (last.parts as unknown[]).push(part);
}
