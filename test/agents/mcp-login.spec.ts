import { Company } from '../contract/self-service';
import { EMBEDDED } from '../support/deployment';
import { BIN, Process, scratch } from '../support/gateway';
import { ToolServer } from '../support/mcp';
import { eventually } from '../support/wait';
import { ScriptedModel } from './mcp-agents';

const company = new Company(EMBEDDED);
let model: ScriptedModel;

beforeAll(async () => {
  const { url } = await ToolServer.start('session');
  const config = { mcp_servers: { wiki: { url } }, teams: { search: { tools: ['wiki/*'] } } };
  [model] = await Promise.all([ScriptedModel.start(), company.d.restart('SIGTERM', undefined, { config })]);
});

test.each(['claude', 'codex'] as const)(
  '%s calls tools with the token of sluice login, and renews it',
  async (agent) => {
    const [gateway, home, dev] = [company.d.first, scratch(), await company.signIn('dev')];
    const env = { HOME: home, PORT: undefined, SLUICE_MASTER_KEY: undefined };
    const logIn = async () => {
      const login = new Process({ args: ['login', '--url', gateway.url], env });
      const challenge = await eventually(() => /challenge=([\w-]{43})/.exec(login.stderr)![1]);
      login.child.stdin.end((await dev.json('POST logins', { challenge })).code);
      expect(await login.exited).toBe(0);
    };
    const replaceLogin = async () => {
      expect(await new Process({ args: ['logout'], env }).exited).toBe(0);
      await logIn();
    };
    await logIn();
    const logged = gateway.logs().length;

    const helper = `printf '{"Authorization":"Bearer %s"}' "$(${process.execPath} ${BIN} token)"`;
    const results = await model.run({ agent, url: `${gateway.url}/mcp`, helper, home }, [
      { server: 'wiki', reply: 'first' },
      { server: 'wiki', reply: 'second', before: replaceLogin },
    ]);

    expect(results).toEqual([expect.stringContaining('first'), expect.stringContaining('second')]);
    await eventually(() => {
      const records = gateway.logs().slice(logged);
      const call = { status: 200, key_id: `login:${dev.id}`, team: 'search' };
      expect(records.filter((record) => record.model === 'wiki/echo')).toMatchObject([call, call]);
      expect(records.map(({ status }) => status)).toContain(401);
    });
  },
);
