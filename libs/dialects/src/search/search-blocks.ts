import type { Fitting } from '../fitting/fitting';
import { removeBlocks } from '../fitting/remove-blocks';
import { itemsIn, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import { REASONING_PREFIX, isEncodedReasoning } from '../neutral/signed-reasoning';
import type { Search, Source } from './search-output';
import { SEARCH_TOOL } from './web-search';

const ID_PREFIX = 'srvtoolu_sluice_';

/**
 * Stands in for Anthropic's ciphertext. The value has the prefix of encoded reasoning, so that the scan of a later
 * request notices it at no extra cost.
 */
function placeholder(issuer: string): string {
  return `${REASONING_PREFIX}${issuer}.search`;
}

/** Writes another provider's search as Anthropic's two blocks. `suffix` makes the id unique. */
export function searchBlocks(
  { queries, sources, failed }: Search,
  suffix: string,
  issuer: string,
): [use: { input: object }, result: object] {
  const id = ID_PREFIX + suffix;
  const use = { type: 'server_tool_use', id, name: SEARCH_TOOL, input: { query: queries.join('; ') } };
  const encrypted_content = placeholder(issuer);
  const content = failed
    ? { type: 'web_search_tool_result_error', error_code: 'unavailable' }
    : sources.map(({ url, title }) => ({ type: 'web_search_result', url, title, encrypted_content, page_age: null }));
  return [use, { type: 'web_search_tool_result', tool_use_id: id, content }];
}

/** Writes a citation in Anthropic's form. `cited_text` is empty, because only Anthropic quotes the page. */
export function searchCitation({ url, title }: Source, issuer: string): object {
  return { type: 'web_search_result_location', url, title, cited_text: '', encrypted_index: placeholder(issuer) };
}

/** Removes the searches and citations that the gateway wrote, or all of them, from a request that passes through. */
export function removeSearches(fitting: Fitting, removesAll: boolean): void {
  const isRefused = (block: Tree): boolean => {
    const type = stringIn(block, 'type');
    const isUse = type === 'server_tool_use' && stringIn(block, 'name') === SEARCH_TOOL;
    if (!isUse && type !== 'web_search_tool_result') return false;
    return removesAll || (stringIn(block, isUse ? 'id' : 'tool_use_id')?.startsWith(ID_PREFIX) ?? false);
  };
  removeBlocks(fitting, isRefused);
  for (const block of itemsIn(fitting.tree, 'messages').flatMap((message) => itemsIn(message, 'content'))) {
    const citations = itemsIn(block, 'citations');
    const kept = citations.filter((citation) => {
      const index = stringIn(citation, 'encrypted_index');
      return index === undefined || !(removesAll || isEncodedReasoning(index));
    });
    if (kept.length === citations.length) continue;
    if (kept.length > 0) (block as TreeObject).set('citations', kept);
    else (block as TreeObject).delete('citations');
    fitting.changed('citations');
  }
}
