import { readFileSync } from 'node:fs';
import type { Runtime } from 'node:inspector';
import { join } from 'node:path';
import { ROOT } from './paths';

const BUNDLE = 'dist/apps/gateway/src/serve.js';

/** Returns a function that maps a call frame in the gateway's bundle back to its source file. */
export function bundledFiles(): (frame: Runtime.CallFrame) => string {
  const source = readFileSync(join(ROOT, BUNDLE), 'latin1');
  const lines = [0, ...[...source.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const files = [...source.matchAll(/"((?:dist|node_modules)\/[^"]+\.js)"\s*\(/g)];
  return ({ url, lineNumber, columnNumber }) => {
    const at = (lines[lineNumber] ?? 0) + columnNumber;
    const file = url.endsWith(BUNDLE) ? files.findLast(({ index }) => index < at)?.[1] : undefined;
    return (file ?? url).replace(/^(?:.*\/)?(?:node_modules|dist)\//, '');
  };
}
