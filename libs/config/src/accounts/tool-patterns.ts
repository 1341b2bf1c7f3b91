import { ModelPattern } from '@sluice/core';

/** A server's name, in which `*` may stand for any part. */
const SERVER = /^(?=.{1,32}$)[A-Za-z\d*][A-Za-z\d*-]*(?:_[A-Za-z\d*-]+)*$/;
const INVISIBLE = /[\s\p{C},]/u;

/** Returns a pattern's server and tool. A tool's name may hold a slash, and a pattern with none covers all tools. */
export function splitToolPattern(pattern: string): [server: string, tool: string] {
  const at = pattern.indexOf('/');
  return at < 0 ? [pattern, '*'] : [pattern.slice(0, at), pattern.slice(at + 1)];
}

export function isToolPattern(pattern: string): boolean {
  const [server, tool] = splitToolPattern(pattern);
  return SERVER.test(server) && tool !== '' && tool === tool.trim() && !INVISIBLE.test(tool);
}

/** Describes a valid list, and corrects the first pattern that can match nothing. Returns `undefined` if there is none. */
export function expectedTools(patterns: readonly string[]): string | undefined {
  const wrong = patterns.find((pattern) => !isToolPattern(pattern));
  if (wrong === undefined) return undefined;
  const meant = respell(wrong);
  const hint = meant.every(isToolPattern) ? `Write "${meant.join('", "')}"` : 'Write, for example, "github/get_*"';
  return `patterns of the form SERVER/TOOL, and ${JSON.stringify(wrong.slice(0, 80))} can match no tool. ${hint}`;
}

/** True if one of the `allowed` patterns matches every tool that `pattern` matches. */
export function coversTools(allowed: readonly string[], pattern: string): boolean {
  const [server, tool] = splitToolPattern(pattern);
  return allowed
    .map(splitToolPattern)
    .some(([servers, tools]) => new ModelPattern(servers).match(server) && new ModelPattern(tools).match(tool));
}

function respell(wrong: string): string[] {
  const words = wrong.replace(/\s*\/\s*/g, '/').match(/[^\s,]+/g) ?? [''];
  const isList = words.every((word) => /\/|__/.test(word));
  return (isList ? words : [words.join(words[0]?.includes('/') ? '_' : '/')]).map((word) => {
    const [server, tool] = splitToolPattern(
      word.includes('/') ? word : word.replace(/^mcp__/, '').replace(/__|[.:]/, '/'),
    );
    return `${server || '*'}/${tool || '*'}`;
  });
}
