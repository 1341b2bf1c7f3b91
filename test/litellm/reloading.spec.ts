import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Logger } from '@nestjs/common';
import { Configuration } from '@sluice/catalog';
import { LITELLM_FORMAT } from '@sluice/litellm';
import { PRESETS } from '@sluice/providers';
import { scratch } from '../support/gateway';

Logger.overrideLogger(false);

const entry = (model_name: string | undefined, model: string, params: object = {}, model_info?: object) => ({
  model_name,
  litellm_params: { model: `openai/${model}`, api_key: 'sk-test', ...params },
  model_info,
});
const UNSET = { api_key: 'os.environ/NOT_SET' };
const [A, B, OTHER] = [entry('g', 'a'), entry('g', 'b'), entry('other', 'c')];
const NEVER_SERVED = entry('g', 'z', UNSET);

/** The targets that are served after a reload from the file with A, B, OTHER and NEVER_SERVED to this one. */
async function servedAfter(model_list: object[]) {
  const path = join(scratch(), 'config.yaml');
  writeFileSync(path, JSON.stringify({ model_list: [A, B, OTHER, NEVER_SERVED] }));
  const options = { flags: { config: path }, vendors: PRESETS, startDemo: null as any, otherFormat: LITELLM_FORMAT };
  const store = await Configuration.open(options, {});
  writeFileSync(path, JSON.stringify({ model_list }));
  store.reload();
  return store.catalog.current.models.flatMap(({ targets }) => targets.map(({ model }) => model)).join('');
}

test.each([
  ['a model', [A, B, entry('other', 'c', UNSET)]],
  ['one deployment of a group', [A, entry('g', 'b', UNSET), OTHER]],
  ['one deployment, while it adds another', [A, entry('g', 'b', UNSET), entry('g', 'd'), OTHER]],
  ['a deployment whose provider is now misspelt', [A, { ...B, litellm_params: { model: 'opnai/b' } }, OTHER]],
  ['a deployment that has lost its name', [A, entry(undefined, 'b'), OTHER]],
  ['a deployment that is now like one that was never served', [A, NEVER_SERVED, OTHER, NEVER_SERVED]],
  ['a model that a wildcard would take over', [A, B, entry('other', 'c', { rpm: 'lots' }), entry('*', '*')]],
])('a reload that would skip %s keeps the old config', async (_what, list) => {
  expect(await servedAfter(list)).toBe('abc');
});

test.each([
  ['removes a model', [A, B, NEVER_SERVED], 'ab'],
  ['removes a deployment beside one that was never served', [A, OTHER, NEVER_SERVED], 'ac'],
  ['blocks a deployment', [A, entry('g', 'b', {}, { blocked: true }), OTHER], 'ac'],
  ['adds entries that cannot be served', [A, B, entry('g', 'y', UNSET), entry('new', 'x', UNSET)], 'ab'],
])('a reload that %s takes effect', async (_what, list, targets) => {
  expect(await servedAfter(list)).toBe(targets);
});
