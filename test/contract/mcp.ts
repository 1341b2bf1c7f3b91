import { Deployment, type Backend } from '../support/deployment';
import { ERAS, ToolServer, connect, text, type Era } from '../support/mcp';
import { eventually } from '../support/wait';

/** Every pair of a client's and a server's revisions, at both routes. No request goes to the replica that had the last. */
export function mcpContract(backend: Backend) {
  const servers = {} as Record<Era, ToolServer>;
  let d: Deployment;

  beforeAll(async () => {
    for (const era of ERAS) servers[era] = await ToolServer.start(era);
    const mcp_servers = Object.fromEntries(ERAS.map((era) => [era, { url: servers[era].url, price: 0.01 }]));
    d = await Deployment.start(backend, { config: { mcp_servers } });
  });

  const cases = ERAS.flatMap((client) =>
    ERAS.flatMap((server) => [`/mcp/${server}`, '/mcp'].map((path) => [client, server, path] as const)),
  );

  describe.each(cases)('a %s client and a %s server at %s', (era, name, path) => {
    const [tool, uri] = path === '/mcp' ? [`${name}__`, `mcp://${name}/file:///a.txt`] : ['', 'file:///a.txt'];
    let client: Awaited<ReturnType<typeof connect>>;
    beforeAll(async () => (client = await connect(d.replicas, path, era)));
    afterAll(() => client.close());
    const call = (own: string, args = {}, options = {}) =>
      client.callTool({ name: tool + own, arguments: args }, options);

    test('tools, resources and prompts are listed and used', async () => {
      expect((await client.listTools()).tools.map((one) => one.name)).toEqual(
        expect.arrayContaining([`${tool}echo`, `${tool}link`]),
      );
      expect(await call('echo', { region: 'Zürich' })).toMatchObject(text('{"region":"Zürich"}'));
      expect(await call('fail')).toMatchObject({ isError: true });
      expect(await call('link')).toMatchObject({ content: [{ uri }] });
      expect((await client.listResources()).resources).toContainEqual({ name: 'a', uri });
      expect((await client.readResource({ uri })).contents).toEqual([{ uri, text: 'Contents of file:///a.txt' }]);
      expect((await client.listPrompts()).prompts).toContainEqual({ name: `${tool}greet` });
      expect((await client.getPrompt({ name: `${tool}greet` })).messages).toHaveLength(1);
    });

    test('progress arrives before the result', async () => {
      const steps: number[] = [];
      await call('count', {}, { onprogress: ({ progress }: any) => steps.push(progress) });
      expect(steps).toEqual([1, 2]);
    });

    test('a tool asks for input twice, runs once and is charged once', async () => {
      const spent = async () =>
        (await d.admin(`GET requests?model=${name}/ask`)).data.filter((row: any) => row.cost_usd > 0).length;
      const [ran, charged] = [servers[name].ran.length, await spent()];
      expect(await call('ask')).toMatchObject(text('name-1 and name-2'));
      expect(servers[name].ran.slice(ran)).toEqual(['ask']);
      await eventually(async () => expect(await spent()).toBe(charged + 1));
    });

    test('a cancellation reaches the server and frees the call', async () => {
      const [server, cancel] = [servers[name], new AbortController()];
      const { length } = server.cancelled;
      const outcome = call('hang', {}, { signal: cancel.signal }).catch(() => 'cancelled');
      await eventually(() => expect(server.ran.at(-1)).toBe('hang'));
      cancel.abort();
      expect(await outcome).toBe('cancelled');
      await eventually(async () => {
        expect(server.cancelled).toHaveLength(length + 1);
        const { data } = await d.admin(`GET requests?model=${name}/hang`);
        expect(data.map((row: any) => row.outcome)).toEqual(Array(length + 1).fill('cancelled'));
      });
    });

    test('changes to tools and to a subscribed resource are announced', async () => {
      const heard = new Set<string>();
      client.setNotificationHandler('notifications/tools/list_changed', () => void heard.add('tools'));
      client.setNotificationHandler('notifications/resources/updated', ({ params }) => void heard.add(params.uri));
      if (era === 'session') await client.subscribeResource({ uri });
      else await client.listen({ toolsListChanged: true, resourceSubscriptions: [uri] });
      await eventually(async () => {
        await servers[name].announce('file:///a.txt');
        expect([...heard].sort()).toEqual([uri, 'tools']);
      });
    });
  });

  test('nothing is held once the clients have left', async () => {
    for (const replica of d.replicas) await replica.expectIdle();
    expect(d.replicas.map(({ stdout, stderr }) => stdout + stderr).join()).not.toContain('met a bug');
  });
}
