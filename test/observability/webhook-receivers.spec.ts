import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Deployment, EMBEDDED } from '../support/deployment';
import { ROOT, runToEnd, scratch } from '../support/gateway';
import { Upstream, listen } from '../support/upstream';
import { eventually } from '../support/wait';

async function receiver() {
  const posts: { headers: any; body: string }[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => (posts.push({ headers: request.headers, body }), response.end('ok')));
  });
  const first = () => eventually(() => (expect(posts).not.toEqual([]), posts[0]!), 15_000);
  return { first, url: `http://127.0.0.1:${await listen(server)}/hook` };
}

test.each(['a-plain-secret-0123456789', `whsec_${btoa('0123456789abcdef01234567')}`])(
  'the snippet in the docs accepts a message signed with %s, and no altered or stale one',
  async (secret) => {
    const [hook, upstream] = await Promise.all([receiver(), Upstream.start()]);
    const env = { SLUICE_EXPORT_WEBHOOK_URL: hook.url, SLUICE_WEBHOOK_SECRET: secret };
    const d = await Deployment.start(EMBEDDED, { config: upstream.config, env });
    await d.first.chat(upstream.lane().model);
    const { headers, body } = await hook.first();
    const snippet = /```js\n([^]*?)```/.exec(readFileSync(join(ROOT, 'docs/ledger.md'), 'utf8'))![1]!;
    const cases = [
      [secret, headers, body],
      [secret, headers, `${body} `],
      ['another secret', headers, body],
      [secret, {}, body],
    ];
    const script = `${snippet}
      const cases = ${JSON.stringify(cases)};
      const results = cases.map(([secret, headers, body]) => isAuthentic(secret, headers, Buffer.from(body)));
      const later = Date.now() + 301_000;
      Date.now = () => later;
      console.log(JSON.stringify([...results, isAuthentic(...cases[0])]));`;
    const run = await runToEnd({ command: [process.execPath, 'verify.mjs'], cwd: scratch({ 'verify.mjs': script }) });
    expect(JSON.parse(run.stdout)).toEqual([true, false, false, false, false]);
    await d.stop();
  },
);

test("a LiteLLM file's Slack alerting gets a budget's alert as Slack's JSON, with no secret and no mention", async () => {
  const [slack, upstream] = await Promise.all([receiver(), Upstream.start()]);
  const params = {
    model: 'openai/m',
    api_base: `${upstream.origin}/a/v1`,
    api_key: 'k',
    input_cost_per_token: 0.01,
    output_cost_per_token: 0.01,
  };
  const file = { model_list: [{ model_name: 'm', litellm_params: params }], general_settings: { alerting: ['slack'] } };
  const args = ['--config', join(scratch({ 'config.yaml': JSON.stringify(file) }), 'config.yaml')];
  const d = await Deployment.start(EMBEDDED, { args, env: { SLACK_WEBHOOK_URL: slack.url } });
  const { key } = await d.key({ name: '<!channel>', budget: { usd: 1, period: 'month', alerts: [1] } });
  expect(await d.outcome(key, 'm', { max_tokens: 10 })).toBe('ok');
  const { headers, body } = await slack.first();
  expect(headers['content-type']).toBe('application/json');
  expect(JSON.parse(body)).toEqual({
    text: expect.stringMatching(
      /^The key "&lt;!channel&gt;" has reached 1% of its budget of \$1\S*\. It has spent \$0\.\d+\./,
    ),
    mrkdwn: false,
  });
});
