import { invalid } from '../api-error';
import { objectsAt, stringAt, type JsonObject } from '../json-fields';
import type { Signer } from '../signer';
import { PAGE } from '../web-search';

export function searchResultBlock(id: string, signer: Signer): object {
  const { url, title } = PAGE;
  const result = { type: 'web_search_result', url, title, encrypted_content: signer.sign('page', url), page_age: null };
  return { type: 'web_search_tool_result', tool_use_id: id, content: [result] };
}

export function citation(signer: Signer): object {
  const { url, title, text } = PAGE;
  return {
    type: 'web_search_result_location',
    url,
    title,
    cited_text: text,
    encrypted_index: signer.sign('index', url),
  };
}

/** Throws unless the searches and citations among a message's blocks are ones that this provider issued. */
export function checkReplayedSearches(blocks: readonly JsonObject[], at: string, signer: Signer): void {
  const ids = new Set<unknown>();
  for (const [i, block] of blocks.entries()) {
    const path = `${at}.${i}`;
    if (block.type === 'server_tool_use') {
      if (!/^srvtoolu_\w+$/.test(stringAt(block.id, `${path}.server_tool_use.id`))) {
        throw invalid(`${path}.server_tool_use.id: String should match pattern '^srvtoolu_[a-zA-Z0-9_]+$'`);
      }
      ids.add(block.id);
    } else if (block.type === 'web_search_tool_result') {
      if (!ids.has(block.tool_use_id)) {
        throw invalid(
          `${path}: unexpected \`tool_use_id\` found in \`web_search_tool_result\` blocks: ${String(block.tool_use_id)}. Each \`web_search_tool_result\` block must have a corresponding \`server_tool_use\` block before it.`,
        );
      }
      const results = Array.isArray(block.content) ? objectsAt(block.content, `${path}.content`) : [];
      if (results.some(({ url, encrypted_content }) => encrypted_content !== signer.sign('page', String(url)))) {
        throw invalid(`${path}: Invalid \`encrypted_content\` in \`search_result\` block`);
      }
    } else if (block.type === 'text') {
      for (const { type, url, encrypted_index } of objectsAt(block.citations, `${path}.citations`)) {
        if (type === 'web_search_result_location' && encrypted_index !== signer.sign('index', String(url))) {
          throw invalid(`${path}: Invalid \`encrypted_index\` in \`web_search_result_location\` citation`);
        }
      }
    }
  }
}
