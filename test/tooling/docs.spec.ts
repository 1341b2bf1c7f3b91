import 'reflect-metadata';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { GUARDRAIL_SECTIONS, ProviderSection, RulesSection } from '@sluice/catalog';
import { JwtSection, KeySection, Settings, TeamSection, describeSection, variableFor } from '@sluice/config';
import { PRESETS } from '@sluice/providers';
import { VENDORS } from '../../libs/litellm/src/config/model-list/vendors';
import { Gateway, ROOT } from '../support/gateway';

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
const sources = readdirSync(join(ROOT, 'libs'), { recursive: true, encoding: 'utf8' })
  .filter((file) => /(?<!\.spec)\.ts$/.test(file))
  .map((file) => read(`libs/${file}`))
  .join('\n');

test.each(describeSection(Settings))(
  '$key is in .env.example and the docs, with its default',
  ({ key, property, kind }) => {
    const name = variableFor(key);
    const example = new RegExp(`^# ${name}=(.*)$`, 'm').exec(read('.env.example'))![1]!;
    const documented =
      new RegExp(`^\\| \`${name}\` +\\| (?:\`(.*?)\`|none) `, 'm').exec(read('docs/configuration.md'))![1] ?? '';
    const actual = (new Settings() as any)[property];
    for (const text of [example, documented]) expect(text === '' ? [] : kind.fromText(text)).toEqual(actual ?? []);
  },
);

test.each([...PRESETS])('the provider type %s is documented', (type, { baseUrl, variablePrefix }) => {
  const row = new RegExp(`^\\| \`${type}\` .*`, 'm').exec(read('docs/providers.md'))![0];
  expect(row).toContain(baseUrl ?? 'none');
  expect(row).toContain(variablePrefix ?? 'none');
});

test.each([
  ['docs/configuration.md', ProviderSection],
  ['docs/models.md', RulesSection],
  ['docs/keys.md', KeySection],
  ['docs/keys.md', TeamSection],
  ['docs/keys.md', JwtSection],
])('%s has every key of its section', (page, section) => {
  expect(describeSection(section).filter(({ key }) => !read(page).includes(`\`${key}\``))).toEqual([]);
});

test.each([...GUARDRAIL_SECTIONS])('the guardrail type %s is documented, with every key', (type, section) => {
  const words = [type, ...describeSection(section).map(({ key }) => key)];
  expect(words.filter((word) => !read('docs/guardrails.md').includes(`\`${word}\``))).toEqual([]);
});

test('every link between the pages leads to a file and a heading', () => {
  const pages = [
    'README.md',
    'CHANGELOG.md',
    'CONTRIBUTING.md',
    'SECURITY.md',
    ...readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' }).map((file) => `docs/${file}`),
  ];
  const anchors = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title!
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) =>
      [...read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
        const linked = file ? join(dirname(page), file) : page;
        return !existsSync(join(ROOT, linked)) || (anchor !== '' && !anchors(linked).includes(anchor!));
      }),
    );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('every metric and header is documented', () => {
  const docs = read('docs/observability.md') + read('docs/api.md') + read('docs/routing.md');
  const names = [...sources.matchAll(/'(sluice_\w+|x-sluice-[\w-]+)'/g)].map(([, name]) => name);
  expect(names.length).toBeGreaterThan(20);
  expect(names.filter((name) => !docs.includes(`\`${name}\``))).toEqual([]);
});

test('.env.example works with every line uncommented', async () => {
  const lines = [...read('.env.example').matchAll(/^# ([A-Z_]+)=(.*)$/gm)];
  const gateway = await Gateway.start({
    env: { ...Object.fromEntries(lines.map(([, name, value]) => [name, value])), PORT: '0' },
  });
  expect(gateway.logs()).toEqual([]);
  expect(gateway.stdout).toContain('demo');
});

test("every metric and provider prefix of LiteLLM's is on its page", () => {
  const names = [...sources.matchAll(/'(litellm_\w+_(?:metric|total|state))'/g)].map(([, name]) => name);
  const prefixes = [...VENDORS.keys()].filter((name) => !/_(?:chat|beta|like)$|^(?:text-completion|custom)/.test(name));
  expect(names.length).toBeGreaterThan(8);
  expect([...names, ...prefixes].filter((name) => !read('docs/litellm.md').includes(`\`${name}\``))).toEqual([]);
});
