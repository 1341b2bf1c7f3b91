import type { Part } from './prompt';
import { invalid } from './api-error';

export function inlineMedia(type: string, base64: string, path: string): Part {
  if (!/^[\w+/-]+={0,2}$/.test(base64)) throw invalid(`${path}: invalid base64 data`, path);
  return { kind: 'media', label: `${type}:${Buffer.byteLength(base64, 'base64')}` };
}

/** Returns a media part for a URL or a file id, which is never fetched. */
export function linkedMedia(address: string): Part {
  return { kind: 'media', label: address };
}

/** Returns a media part for a data URL or a web URL. */
export function mediaAt(url: string, path: string): Part {
  if (/^https?:\/\//.test(url)) return linkedMedia(url);
  const [head, type] = /^data:([^;,]+)[^,]*;base64,/.exec(url) ?? [];
  if (head === undefined || type === undefined) throw invalid(`${path}: expected a web URL or a base64 data URL`, path);
  return inlineMedia(type, url.slice(head.length), path);
}
