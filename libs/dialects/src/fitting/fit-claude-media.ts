import type { ModelRules } from '@sluice/core';
import { isTrueIn, itemsIn, memberOf, stringIn, treeOf, type Tree, type TreeObject } from '../json/json-tree';
import { RawJson } from '../json/raw-json';
import { FILLER } from '../neutral/arrange';
import { detectType } from '../neutral/media-type';
import type { Fitting } from './fitting';

const IMAGE_URL = /^data:(image\/[\w.+-]+);base64,/;

/** Corrects the images whose declared type differs from their bytes, and moves media out of error results. */
export function fitClaudeMedia(fitting: Fitting, { family }: ModelRules): void {
  const { hasMislabeledImage, hasMediaInError } = fitting.body.hints;
  if (family !== 'claude' || !(hasMislabeledImage || hasMediaInError)) return;
  for (const message of itemsIn(fitting.tree, 'messages')) {
    const blocks = itemsIn(message, 'content');
    for (const block of blocks.concat(blocks.flatMap((result) => itemsIn(result, 'content')))) relabel(fitting, block);
    const moved = blocks.flatMap(takeErrorMedia);
    if (moved.length === 0) continue;
    // Claude requires a message's results to come before its other blocks.
    const end = blocks.findLastIndex((block) => stringIn(block, 'type') === 'tool_result') + 1;
    (message as TreeObject).set('content', [...blocks.slice(0, end), ...moved, ...blocks.slice(end)]);
    fitting.changed('tool_result.media');
  }
}

function relabel(fitting: Fitting, block: Tree): void {
  const holder = memberOf(block, 'source') ?? memberOf(block, 'image_url');
  const url = stringIn(holder, 'url') ?? '';
  const [head = '', inUrl] = IMAGE_URL.exec(url.slice(0, 64)) ?? [];
  const declared = inUrl ?? stringIn(holder, 'media_type');
  if (!(holder instanceof Map) || !declared?.startsWith('image/')) return;
  const data = stringIn(holder, 'data') ?? url.slice(head.length);
  const actual = detectType(declared, data, undefined);
  if (actual === declared || !actual?.startsWith('image/')) return;
  if (inUrl === undefined) holder.set('media_type', RawJson.of(actual));
  else holder.set('url', RawJson.of(`data:${actual};base64,${data}`));
  fitting.changed('media_type');
}

function takeErrorMedia(block: Tree): Tree[] {
  if (stringIn(block, 'type') !== 'tool_result' || !isTrueIn(block, 'is_error')) return [];
  const isMedia = (part: Tree): boolean => memberOf(part, 'source') instanceof Map;
  const content = itemsIn(block, 'content');
  const kept = content.filter((part) => !isMedia(part));
  if (kept.length < content.length)
    (block as TreeObject).set('content', kept.length > 0 ? kept : [treeOf({ type: 'text', text: FILLER })]);
  return content.filter(isMedia);
}
