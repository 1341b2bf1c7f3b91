import type { Part, Prompt } from './prompt';
import { withoutScripts, type Script } from './script';

/** The name by which a tool choice forces the search. */
export const SEARCH_TOOL = 'web_search';

/** The one page that every search finds. The response's text is `text`, and cites the page. */
export const PAGE = {
  url: 'https://example.com/tides',
  title: 'Tide tables',
  domain: 'example.com',
  text: 'High tide is at noon.',
} as const;

const MAX_QUERY_LENGTH = 200;

/** Returns the query that the provider searches for, or undefined if the provider does not search. */
export function searchQuery(prompt: Prompt, script: Script, latest: readonly Part[]): string | undefined {
  const { canSearch, choice, tools } = prompt;
  if (canSearch !== true || choice.mode === 'none') return undefined;
  const searches =
    choice.mode === 'forced' && choice.names !== undefined
      ? choice.names.includes(SEARCH_TOOL) && !tools.some(({ name }) => name === SEARCH_TOOL)
      : (script.search ?? (tools.length === 0 ? 1 : 0)) === 1 && !latest.some(({ kind }) => kind === 'result');
  if (!searches) return undefined;
  const text = latest.findLast((part) => part.kind === 'text')?.text ?? '';
  return withoutScripts(text).trim().slice(0, MAX_QUERY_LENGTH);
}
