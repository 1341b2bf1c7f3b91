import { objectsOf, parseObject, textOf, type JsonObject } from '../json/json-value';
import { writeJson } from '../json/raw-json';
import type { Reply } from '../neutral/reply';
import { keepRecord } from './hosted-record';
import { readQueries, readSource, type Source } from './search-output';
import { SEARCH_TOOL } from './web-search';

/** Reads the searches and citations in Claude's content blocks. */
export class ClaudeSearches {
  /** The input of each search that has no result yet, by the search's id. */
  private readonly inputs = new Map<string, JsonObject>();
  private input = '';
  private cited: Source[] = [];
  private textStart = 0;

  constructor(private readonly reply: Reply) {}

  /** Call before the block's own text is added to the reply. */
  start(block: JsonObject): void {
    this.input = '';
    this.cited = objectsOf(block.citations).flatMap(readSource);
    this.textStart = this.reply.textLength;
    if (block.type === 'server_tool_use') this.reply.beginReasoning();
  }

  delta(block: JsonObject | undefined, delta: JsonObject): void {
    if (block?.type === 'server_tool_use') this.input += this.reply.hold(textOf(delta.partial_json));
    for (const source of objectsOf([delta.citation]).flatMap(readSource)) {
      this.reply.hold(source.url + source.title);
      this.cited.push(source);
    }
  }

  stop(block: JsonObject): void {
    const { reply } = this;
    for (const source of this.cited) reply.cite({ ...source, start: this.textStart, end: reply.textLength });
    if (block.type === 'server_tool_use') {
      const input = parseObject(this.input || reply.hold(writeJson(block.input ?? {})));
      this.inputs.set(reply.hold(textOf(block.id)), input ?? {});
    } else if (block.type === 'web_search_tool_result') {
      const id = textOf(block.tool_use_id);
      const input = this.inputs.get(id);
      if (input !== undefined) keepRecord(reply, [{ type: 'server_tool_use', id, name: SEARCH_TOOL, input }, block]);
      reply.search({
        queries: readQueries(input?.query),
        sources: objectsOf(block.content).flatMap(readSource),
        failed: !Array.isArray(block.content),
      });
    }
  }
}
