import { hash } from 'node:crypto';
import type { ModelRules } from '@sluice/core';
import type { BodySurvey } from '../body-survey';
import type { FittedDialectName } from '../destination';
import { itemsIn, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import { RawJson } from '../json/raw-json';
import type { Fitting } from './fitting';

interface IdFormat {
  readonly valid: RegExp;
  mayBeViolated(hints: BodySurvey['hints']): boolean;
}

const NINE_CHARACTERS: IdFormat = {
  valid: /^[A-Za-z\d]{9}$/,
  mayBeViolated: (hints) => hints.hasPunctuatedCallId || hints.longestCallId > 9 || hints.shortestCallId < 9,
};

const PORTABLE: Readonly<Record<FittedDialectName, IdFormat>> = {
  chat: { valid: /^.{0,40}$/s, mayBeViolated: (hints) => hints.longestCallId > 40 },
  responses: { valid: /^.{0,64}$/s, mayBeViolated: (hints) => hints.longestCallId > 64 },
  messages: { valid: /^[\w-]+$/, mayBeViolated: (hints) => hints.hasUnusualCallId || hints.shortestCallId === 0 },
};

/** Rewrites the call ids that the target refuses. A new id depends only on the old one, so prompt caches survive. */
export function fitCallIds(fitting: Fitting, { callIds }: ModelRules, dialect: FittedDialectName): void {
  if (callIds === 'any') return;
  const format = callIds === 'portable' ? PORTABLE[dialect] : NINE_CHARACTERS;
  // An earlier edit may have added a result, whose id the hints do not cover.
  if (!fitting.hasEditedTree && !format.mayBeViolated(fitting.body.hints)) return;
  const rewrite = (holder: Tree, name: string): void => {
    const id = stringIn(holder, name);
    if (id === undefined || format.valid.test(id)) return;
    const digest = hash('sha256', id, 'base64url').replace(/[-_]/g, '0');
    (holder as TreeObject).set(
      name,
      RawJson.of(callIds === 'portable' ? `call_${digest.slice(0, 24)}` : digest.slice(0, 9)),
    );
    fitting.changed('tool_call_id');
  };
  if (dialect === 'responses') {
    for (const item of itemsIn(fitting.tree, 'input')) rewrite(item, 'call_id');
    return;
  }
  for (const message of itemsIn(fitting.tree, 'messages')) {
    rewrite(message, 'tool_call_id');
    for (const call of itemsIn(message, 'tool_calls')) rewrite(call, 'id');
    for (const block of itemsIn(message, 'content')) {
      const type = stringIn(block, 'type');
      if (type === 'tool_use' || type === 'tool_result') rewrite(block, type === 'tool_use' ? 'id' : 'tool_use_id');
    }
  }
}
