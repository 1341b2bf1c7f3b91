import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, runToEnd, scratch } from '../support/gateway';

const command = [process.execPath, join(ROOT, 'scripts/model-drift.mjs')];

test('the script lists a new id and a changed limit', async () => {
  const packages = scratch();
  const folder = join(packages, '@ai-sdk/anthropic/dist');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'index.d.ts'), "type AnthropicModelId = 'claude-opus-5-5' | 'claude-opus-9';");
  writeFileSync(
    join(folder, 'index.js'),
    'function getModelCapabilities(id) {\n  return { isKnownModel: true, maxOutputTokens: 256000 };\n}',
  );
  const { code, stdout } = await runToEnd({ command, args: [packages] });
  expect(code).toBe(1);
  expect(stdout).toContain("anthropic claude-opus-9: only its family's rows apply.");
  expect(stdout).toContain('claude-opus-5-5: max_output_tokens is 256000 in the SDK, and 128000 in the facts.');
  expect(stdout).not.toContain('claude-opus-5-5: only');
});

test('the script can read every installed SDK', async () => {
  const { stdout, stderr } = await runToEnd({ command, cwd: ROOT });
  expect(stderr).toBe('');
  expect(stdout).not.toMatch(/ found/);
});
