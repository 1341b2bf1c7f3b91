import { runToEnd } from '../support/gateway';

const config = {
  providers: { p: { type: 'openai-compatible', base_url: 'http://127.0.0.1:9/v1' } },
  models: { m: { targets: [{ provider: 'p' }] } },
};

test('check --strict passes a config with no warning', async () => {
  const { code, stdout, stderr } = await runToEnd({ config, args: ['check', '--strict'] });
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toContain('The configuration is valid');
});

test('a warning fails the check only with --strict', async () => {
  const launch = { config, env: { SLUICE_REQUEST_TIMOUT: '1m' } };
  const plain = await runToEnd({ ...launch, args: ['check'] });
  expect(plain).toMatchObject({ code: 0, stderr: expect.stringMatching(/^warning: SLUICE_REQUEST_TIMOUT/) });
  expect(await runToEnd({ ...launch, args: ['check', '--strict'] })).toMatchObject({
    code: 1,
    stdout: '',
    stderr: `${plain.stderr}error: --strict allows no warnings.\n`,
  });
});
