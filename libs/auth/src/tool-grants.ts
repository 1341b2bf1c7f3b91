import { splitToolPattern } from '@sluice/config';
import { ModelPattern, type Account } from '@sluice/core';
import { Principal } from './principal';

/** How much of a server a principal may use. Resources and prompts need `all`. */
export type Coverage = 'none' | 'some' | 'all';

interface ToolPattern {
  readonly server: ModelPattern;
  readonly tool: ModelPattern;
}

const compiled = new WeakMap<readonly string[], readonly ToolPattern[]>();

/** The MCP tools that a principal may use. At least one account must grant tools, and every list must allow the tool. */
export class ToolGrants {
  private readonly lists: readonly Account[];
  private readonly hasGrant: boolean;

  constructor(principal: Principal) {
    const isMaster = principal.keyId === Principal.MASTER.keyId;
    this.lists = isMaster ? [] : principal.accounts.filter(({ policy }) => policy.tools !== undefined);
    this.hasGrant = isMaster || this.lists.some(({ policy }) => policy.toolsOnlyLimit !== true);
  }

  allows(server: string, tool: string): boolean {
    return this.hasGrant && this.accountDenying(server, tool) === undefined;
  }

  /** Returns the first account whose list lacks the tool. There is none if the tool is refused for want of any list. */
  accountDenying(server: string, tool: string): Account | undefined {
    return this.lists.find((account) => !patternsFor(account, server).some((pattern) => pattern.tool.match(tool)));
  }

  coverage(server: string): Coverage {
    const lists = this.lists.map((account) => patternsFor(account, server));
    if (!this.hasGrant || lists.some(({ length }) => length === 0)) return 'none';
    return lists.every((patterns) => patterns.some(({ tool }) => tool.text === '*')) ? 'all' : 'some';
  }
}

function patternsFor({ policy: { tools = [] } }: Account, server: string): ToolPattern[] {
  let patterns = compiled.get(tools);
  if (patterns === undefined) compiled.set(tools, (patterns = tools.map(toPattern)));
  return patterns.filter((pattern) => pattern.server.match(server));
}

function toPattern(text: string): ToolPattern {
  const [server, tool] = splitToolPattern(text);
  return { server: new ModelPattern(server), tool: new ModelPattern(tool) };
}
