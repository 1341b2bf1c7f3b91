import type { Destination } from '../destination';
import { fitCallIds } from '../fitting/fit-call-ids';
import { addMissingResults } from '../fitting/fit-history';
import { fitItemIds } from '../fitting/fit-item-ids';
import { effortRules, fitForcedTool, fitSystemTurns } from '../fitting/fit-refused';
import { fitDroppedFields, fitEffort, fitSampling, fitTokenCap } from '../fitting/fit-settings';
import { fitToolSchemas } from '../fitting/fit-tools';
import type { Fitting } from '../fitting/fitting';
import { itemsIn, memberOf, stringIn, treeOf, type Tree, type TreeObject } from '../json/json-tree';
import { RawJson } from '../json/raw-json';
import { isEncodedReasoning } from '../neutral/signed-reasoning';
import { checkTaskIsReadable, isCiphertext } from './read-agent-message';
import { GATEWAY_ID_MARKER } from './references';

/** Changes what the destination would refuse. `hasOwnIds` is true if the gateway created the id of an item. */
export function fitResponses(fitting: Fitting, destination: Destination, hasOwnIds: boolean): void {
  const { rules, dropsReasoning = false } = destination;
  const { lastIssuer, hints, fields } = fitting.body;
  if (fields.find('input')?.type === 'array') {
    if (dropsReasoning || hasOwnIds || lastIssuer !== undefined) removeReasoning(fitting, dropsReasoning);
    if (hints.hasCodexItem)
      fitting.tree.set(
        'input',
        itemsIn(fitting.tree, 'input').map((item) =>
          (rules.openaiFields ? withPlainText : asStandardItem)(fitting, item),
        ),
      );
    fitItemIds(fitting, rules);
    addMissingResults(fitting, rules, 'responses');
  }
  fitDroppedFields(fitting, rules);
  fitTokenCap(fitting, rules, 'max_output_tokens');
  fitSampling(fitting, rules, fitEffort(fitting, effortRules(destination), 'reasoning', true));
  fitCallIds(fitting, rules, 'responses');
  fitSystemTurns(fitting, destination, 'responses');
  fitForcedTool(fitting, destination, 'responses');
  fitToolSchemas(fitting, rules);
}

/** Removes another dialect's reasoning, or all reasoning, and the item ids that the provider would then refuse. */
function removeReasoning(fitting: Fitting, removesAll: boolean): void {
  const items = itemsIn(fitting.tree, 'input');
  const isReasoning = (item: Tree): boolean =>
    stringIn(item, 'type') === 'reasoning' || (stringIn(item, 'id')?.startsWith('rs_') ?? false);
  // A provider looks a search up by its id, so a search that the gateway wrote cannot be sent.
  const isOwnSearch = (item: Tree): boolean =>
    stringIn(item, 'type') === 'web_search_call' && (stringIn(item, 'id')?.includes(GATEWAY_ID_MARKER) ?? false);
  if (items.some(isOwnSearch)) fitting.changed('web_search_call');
  const others = items.filter((item) => !isOwnSearch(item));
  const isOwnReasoning = (item: Tree): boolean =>
    isEncodedReasoning(stringIn(item, 'encrypted_content')) ||
    (stringIn(item, 'id')?.startsWith(`rs${GATEWAY_ID_MARKER}`) ?? false);
  const kept = others.filter((item) => !isOwnReasoning(item) && !(removesAll && isReasoning(item)));
  for (const item of kept) {
    // OpenAI refuses a message or a call that has its id and lacks the reasoning item that preceded it.
    const isOrphaned =
      removesAll && /^(?:message|function_call|custom_tool_call)$/.test(stringIn(item, 'type') ?? 'message');
    if (item instanceof Map && (isOrphaned || stringIn(item, 'id')?.includes(GATEWAY_ID_MARKER))) item.delete('id');
  }
  fitting.tree.set('input', kept);
  fitting.changed(kept.length < others.length ? 'earlier_reasoning' : undefined);
}

/** Relabels the plain text that Codex sends as `encrypted_content`, which OpenAI would fail to decrypt. */
function withPlainText(fitting: Fitting, item: Tree): Tree {
  for (const part of stringIn(item, 'type') === 'agent_message' ? itemsIn(item, 'content') : []) {
    const text = stringIn(part, 'encrypted_content');
    if (text === undefined || isCiphertext(text)) continue;
    (part as TreeObject)
      .set('type', RawJson.of('input_text'))
      .set('text', RawJson.of(text))
      .delete('encrypted_content');
    fitting.changed('encrypted_content');
  }
  return item;
}

/** Turns a Codex subagent's message, or a tool result that has no call, into a user message. */
function asStandardItem(fitting: Fitting, item: Tree): Tree {
  const type = stringIn(item, 'type') ?? '';
  const isResult = /^(?:function|custom_tool)_call_output$/.test(type) && stringIn(item, 'call_id') === undefined;
  if (!isResult && type !== 'agent_message') return item;
  fitting.changed(isResult ? 'call_id' : type);
  const field = isResult ? 'output' : 'content';
  const textPart = (text: string): object => ({ type: 'input_text', text });
  const parts = itemsIn(item, field).flatMap((part): object[] => {
    if (memberOf(part, 'encrypted_content') === undefined) return [part];
    // Codex puts plain text in this field unless OpenAI encrypted it, and no other provider can read the ciphertext.
    const text = stringIn(part, 'encrypted_content') ?? '';
    if (!isCiphertext(text)) return [textPart(text)];
    checkTaskIsReadable(stringIn(itemsIn(item, field)[0], 'text'));
    fitting.changed('encrypted_content');
    return [];
  });
  const source = stringIn(item, isResult ? 'name' : 'author');
  const heading = `${isResult ? 'Output of' : 'Message from'} ${source ?? (isResult ? 'a tool' : 'another agent')}:`;
  const text = stringIn(item, field);
  const content = [textPart(heading), ...(text ? [textPart(text)] : parts)];
  return treeOf({ type: 'message', role: 'user', content });
}
