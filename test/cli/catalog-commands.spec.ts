import { Deployment, EMBEDDED } from '../support/deployment';
import { MASTER_KEY, Process, scratch } from '../support/gateway';
import { Upstream } from '../support/upstream';

test('a provider and a model are stored, drained, broken and rolled back from a terminal', async () => {
  const upstream = await Upstream.start();
  const { model, calls } = upstream.lane();
  const d = await Deployment.start(EMBEDDED, { config: upstream.config });
  const cwd = scratch({
    'key.txt': Buffer.from('\ufeffsk-saved-on-windows\r\n', 'utf16le'),
    'model.yaml': `targets: [{provider: own, model: ${model}, extra_body: {top_p: 1.0}}]\naliases: [3.10]\n`,
  });
  async function sluice(line: string, input = '') {
    const run = new Process({ args: line.split(' '), port: d.first.port, cwd });
    run.child.stdin.end(input);
    return `${await run.exited} ${run.stdout}${run.stderr}`;
  }
  const flags = `--type openai-compatible --base-url ${upstream.origin}/own/v1 --api-key-file key.txt`;
  expect(await sluice(`providers test ${flags}`)).toMatch(/^1 .*404/);
  expect(await sluice(`providers create own ${flags} --set headers={x-team:\ta}`)).toMatch(
    /^0 .*"api_key":"\[redacted]"/s,
  );
  expect(await sluice('models create team/fast --file model.yaml')).toMatch(`own:${model}`);
  expect(await d.outcome(MASTER_KEY, '3.10')).toBe('ok');
  expect(calls[0]).toMatchObject({
    body: { top_p: 1 },
    headers: { authorization: 'Bearer sk-saved-on-windows', 'x-team': 'a' },
  });

  expect(await sluice(`drains create own ${model}`)).toContain('No target is left for team/fast');
  expect(await sluice(`drains delete own ${model}`)).toBe('0 Nothing is drained.\n');
  expect(await sluice('providers update own --api-key-file - --set headers=none', 'sk-wrong\n')).toMatch(/^0 /);
  expect(await sluice('models update team/fast --target own:llama3:8b')).toContain('own:llama3:8b');
  expect(await sluice('catalog')).toMatch(/^0 Version 6 .*api_key: a credential changed/s);
  expect(await sluice('catalog rollback 2')).toContain('now at version 7');
  expect(await d.outcome(MASTER_KEY, 'team/fast')).toBe('ok');
  expect(calls[1]!.headers).toEqual(calls[0]!.headers);
  expect(await sluice('catalog export')).toContain('api_key: ${OWN_API_KEY}');
  expect(await sluice('encryption rotate')).toMatch(/^0 Every/);
});
