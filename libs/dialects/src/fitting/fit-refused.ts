import type { ModelRules } from '@sluice/core';
import type { FittedDialectName, Destination } from '../destination';
import { itemsIn, memberOf, stringIn, treeOf, type Tree } from '../json/json-tree';
import { objectOf, textOf } from '../json/json-value';
import { RawJson } from '../json/raw-json';
import { reminderText } from '../neutral/arrange';
import { toolCallInstruction } from '../translation/forced-tool';
import type { Fitting } from './fitting';

/** Returns the rules for fitting an effort. A model that has refused one level has levels, even if no facts say so. */
export function effortRules({ rules, repairs }: Destination): ModelRules {
  const hasLevels = rules.reasoning === 'none' && repairs?.includes('effort') && !repairs.includes('reasoning');
  return hasLevels ? { ...rules, reasoning: 'effort' } : rules;
}

/** Turns each later system message into a user message in the same place, if the target has refused one. */
export function fitSystemTurns(fitting: Fitting, { repairs }: Destination, dialect: FittedDialectName): void {
  if (!repairs?.includes('system_turns')) return;
  if (!fitting.body.mentions('"system"') && !fitting.body.mentions('"developer"')) return;
  const isResponses = dialect === 'responses';
  const mayLead = dialect === 'chat' || (isResponses && !stringIn(fitting.tree, 'instructions'));
  for (const message of itemsIn(fitting.tree, isResponses ? 'input' : 'messages').slice(Number(mayLead))) {
    if (!(message instanceof Map) || !/^(?:system|developer)$/.test(stringIn(message, 'role') ?? '')) continue;
    message.set('role', RawJson.of('user'));
    wrapAsReminder(message, 'content');
    for (const part of itemsIn(message, 'content')) if (memberOf(part, 'text')) wrapAsReminder(part, 'text');
    fitting.changed('system_message');
  }
}

/** Replaces a forced tool call with an instruction after the client's messages, if the target refuses one. */
export function fitForcedTool(fitting: Fitting, { repairs, rules }: Destination, dialect: FittedDialectName): void {
  // Other servers that lack forced tools may only ignore the choice, so those must have refused it first.
  if (!repairs?.includes('forced_tool') && (rules.forcedTools || rules.family !== 'claude')) return;
  const choice = fitting.get('tool_choice');
  const { type = choice, name: flatName, function: nested, disable_parallel_tool_use } = objectOf(choice);
  if (!/^(?:required|any|tool|function)$/.test(textOf(type))) return;
  const content = toolCallInstruction(textOf(flatName ?? objectOf(nested).name));
  const asUser = (text: string): Tree => treeOf({ role: 'user', content: text });
  const field = dialect === 'responses' ? 'input' : 'messages';
  const prompt = stringIn(fitting.tree, field);
  const turns = prompt === undefined ? itemsIn(fitting.tree, field) : [asUser(prompt)];
  const at = stringIn(turns.at(-1), 'role') === 'assistant' ? turns.length - 1 : turns.length;
  fitting.tree.set(field, turns.toSpliced(at, 0, asUser(content)));
  fitting.set('tool_choice', dialect === 'messages' ? { type: 'auto', disable_parallel_tool_use } : 'auto');
  fitting.changed('tool_choice');
}

function wrapAsReminder(holder: Tree, name: string): void {
  const text = stringIn(holder, name);
  if (text !== undefined && holder instanceof Map) holder.set(name, RawJson.of(reminderText(text)));
}
