import { unsupportedByTarget, type ModelRules } from '@sluice/core';
import type { Fitting } from '../fitting/fitting';
import { objectOf, objectsOf, textOf } from '../json/json-value';
import { isSearchType } from './web-search';

/**
 * Throws if a Messages request that passes through depends on a web search that the model is not known to have. Many
 * Messages servers ignore the tool, and the client would present the response as search results.
 */
export function checkSearchIsOptional(fitting: Fitting, { webSearch }: ModelRules): void {
  if (webSearch || !fitting.body.hints.hasDatedTool) return;
  const tools = objectsOf(fitting.get('tools'));
  const searches = tools.filter(({ type }) => isSearchType(textOf(type)));
  const choice = objectOf(fitting.get('tool_choice'));
  if (searches.length === 0 || choice.type === 'none') return;
  if (searches.length === tools.length || (choice.type === 'tool' && searches.some(({ name }) => name === choice.name)))
    throw unsupportedByTarget('web search', 'tools');
}
