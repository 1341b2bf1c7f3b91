import { hash } from 'node:crypto';
import { unsupportedByTarget } from '@sluice/core';

/** A tool as its client knows it. */
export interface ClientTool {
  readonly name: string;
  readonly namespace?: string;
  /**
   * A custom tool takes free text, and Codex's tool search and shell have their own item types. Providers see all three
   * as functions.
   */
  readonly kind?: 'custom' | 'search' | 'shell';
}

/** A tool name that every provider accepts. */
const PORTABLE = /^[A-Za-z_][\w-]{0,63}$/;

const MAX_TOOLS = 4096;
const MAX_NAME_LENGTH = 512;

/** Gives each of a client's tools a name that any provider accepts, and finds the tool again from that name. */
export class ToolNames {
  private offered: Set<string> | undefined = undefined;

  constructor(
    /** The client's tools, by their portable names. */
    readonly originals = new Map<string, ClientTool>(),
  ) {}

  /** Returns a tool's portable name. A tool gets the same name in every request, so that prompt caches keep hitting. */
  portable(tool: ClientTool): string {
    const tools = this.originals;
    const plain = tool.namespace ? `${tool.namespace}__${tool.name}` : tool.name;
    if (plain.length > MAX_NAME_LENGTH)
      throw unsupportedByTarget(`a tool name over the limit of ${MAX_NAME_LENGTH} characters`);
    const existing = tools.get(plain);
    const isFree = existing === undefined || (existing.name === tool.name && existing.namespace === tool.namespace);
    const name = isFree && PORTABLE.test(plain) ? plain : digested(plain, tool);
    if (!tools.has(name)) tools.set(name, tool);
    if (tools.size > MAX_TOOLS) throw unsupportedByTarget(`more than the limit of ${MAX_TOOLS} tools`);
    return name;
  }

  /** Records that a tool is offered. Returns true the first time. */
  offerOnce(name: string): boolean {
    const offered = (this.offered ??= new Set<string>());
    return offered.size < offered.add(name).size;
  }

  /**
   * Returns the client's tool for a portable name. An unknown name is passed on for the client to reject, since a model
   * can call a tool that it was never offered.
   */
  original(name: string): ClientTool {
    return this.originals.get(name) ?? { name };
  }
}

function digested(plain: string, { name, namespace }: ClientTool): string {
  const readable = plain.slice(-54).replace(/[^\w-]/g, '_');
  const digest = hash('sha256', JSON.stringify([namespace, name])).slice(0, 8);
  return `${/^[A-Za-z_]/.test(readable) ? '' : '_'}${readable}_${digest}`;
}
