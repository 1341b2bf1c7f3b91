import { createServer, type ServerResponse } from 'node:http';
import * as http2 from 'node:http2';
import * as https from 'node:https';
import { connect, createServer as createTcpServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { freePort } from '../../apps/bench/src/free-port';
import { Gateway, body, refusal, scratch } from '../support/gateway';
import { RawClient, chatRequest } from '../support/raw-client';
import { PROVIDER_KEY, Upstream, answer, hang, inTurn, listen, status } from '../support/upstream';
import { eventually, gate, sleep } from '../support/wait';
import { DONE, END, FINISH, failure, json, say, sse } from '../support/wire';

let upstream: Upstream;

beforeAll(async () => {
  upstream = await Upstream.start();
});

/** Each provider serves the models under its own name. */
function start(providers: Record<string, object>, env = {}) {
  const models = Object.fromEntries(
    Object.keys(providers).map((provider) => [`${provider}/*`, { targets: [{ provider, model: '*' }] }]),
  );
  return Gateway.start({ config: { providers, models }, env });
}

describe('vendors', () => {
  let gateway: Gateway;

  beforeAll(async () => {
    const at = (type: string, path: string, more = {}) => ({
      type,
      base_url: upstream.origin + path,
      api_key: PROVIDER_KEY,
      ...more,
    });
    gateway = await start({
      azure: at('azure', '/'),
      dated: at('azure', '/openai/', { api_version: '2024-10-21' }),
      groq: at('groq', ''),
      mistral: at('mistral', '/v1/'),
      ollama: at('ollama', '', { api_key: undefined }),
      zai: at('zai', ''),
      minimax: at('minimax', ''),
      openrouter: at('openrouter', ''),
      extra: at('openai', '/p/v1?tenant=1', {
        headers: { 'OpenAI-Project': 'p1', Authorization: 'Token abcdefghij', 'x-env': 'production' },
      }),
      plain: at('openai-compatible', '', { stream_options: false }),
    });
  });

  test.each([
    ['azure', '/openai/v1/chat/completions', { 'api-key': PROVIDER_KEY }],
    ['dated', '/openai/deployments/MODEL/chat/completions?api-version=2024-10-21', { 'api-key': PROVIDER_KEY }],
    ['groq', '/openai/v1/chat/completions', { authorization: `Bearer ${PROVIDER_KEY}` }],
    ['ollama', '/v1/chat/completions', {}],
    ['zai', '/api/paas/v4/chat/completions', { authorization: `Bearer ${PROVIDER_KEY}` }],
    ['extra', '/p/v1/chat/completions?tenant=1', { authorization: 'Token abcdefghij', 'openai-project': 'p1' }],
    ['plain', '/chat/completions', { authorization: `Bearer ${PROVIDER_KEY}` }],
  ])('%s is called at %s', async (provider, url, expected) => {
    const { model, calls } = upstream.lane();
    expect((await gateway.chat(`${provider}/${model}`)).status).toBe(200);
    const { authorization, 'api-key': key, 'openai-project': project } = calls[0]!.headers;
    expect(calls[0]!.url).toBe(url.replace('MODEL', model));
    expect({ authorization, 'api-key': key, 'openai-project': project }).toEqual(expected);
  });

  test.each(['..', '../../files', 'a/b', 'a?b', 'a%2Fb'])('the name %s cannot steer an Azure path', async (name) => {
    expect(await refusal(gateway.chat(`dated/${name}`))).toMatchObject({ status: 404, param: 'model' });
    // Node closes this connection while the request is being refused.
    await new RawClient(gateway.port, `${chatRequest(`dated/${name}`)}x`).closed;
    await gateway.expectIdle();
  });

  test('Mistral gets its own names, and no stream_options', async () => {
    const { model, calls } = upstream.lane();
    const sent = `{"stream_options":{"include_usage":true},"model":"mistral/${model}","seed":9007199254740993,"max_completion_tokens":5,"messages":[],"stream":true}`;
    const reply = await gateway.send('/v1/chat/completions', sent);
    expect(reply.headers.get('x-sluice-dropped')).toBe('max_completion_tokens, stream_options');
    expect(calls[0]!.raw.toString()).toBe(
      `{"model":"${model}","random_seed":9007199254740993,"messages":[],"stream":true,"max_tokens":5}`,
    );
  });

  test('a server that refuses stream_options is not sent them', async () => {
    const { model, calls } = upstream.lane();
    await gateway.stream(`plain/${model}`);
    expect(calls[0]!.body).not.toHaveProperty('stream_options');
  });

  test('a float-only vendor is asked for floats, and the SDK gets base64', async () => {
    const { model, calls } = upstream.lane(status(200, { data: [{ index: 0, embedding: [0.5] }] }));
    const { data } = await gateway.openai.embeddings.create({ model: `mistral/${model}`, input: 'a' });
    expect([calls[0]!.body.encoding_format, [...data[0]!.embedding]]).toEqual(['float', [0.5]]);
  });

  test.each([
    ['zai', status(429, failure('In arrears', '1113')), 'misconfigured'],
    ['zai', status(400, failure('Unsafe', '1301')), 'content_filter'],
    [
      'minimax',
      status(200, { choices: null, base_resp: { status_code: 1008, status_msg: 'No balance' } }),
      'misconfigured',
    ],
    [
      'minimax',
      status(200, { base_resp: { status_code: 2013, status_msg: 'context window exceeds limit' } }),
      'context_overflow',
    ],
    ['openrouter', status(403, { error: { code: 403, message: 'Your input was flagged' } }), 'content_filter'],
    ['plain', status(500, failure('Too long', null, 'exceed_context_size_error')), 'context_overflow'],
  ])("%s's preset classifies first (%#)", async (provider, reply, outcome) => {
    const record = await gateway.record(await gateway.chat(`${provider}/${upstream.lane(reply).model}`));
    expect(record.attempts).toMatchObject([{ outcome }]);
  });

  test('a credential in an extra header is scrubbed', async () => {
    const { model } = upstream.lane(status(400, failure('Got Token abcdefghij in production')));
    expect((await refusal(gateway.chat(`extra/${model}`))).message).toBe('Got Token [redacted] in production');
  });

  test('a kept connection that the provider closes as it is reused costs only a retry', async () => {
    const { model } = upstream.lane(inTurn(answer, (response) => response.socket!.resetAndDestroy(), answer));
    for (let i = 0; i < 2; i++) expect((await gateway.chat(`plain/${model}`)).status).toBe(200);
  });
});

describe('the model list', () => {
  test('spells wildcards out on first use, caches them, and survives a provider that fails', async () => {
    upstream.onGet = (response, url) => {
      if (url.startsWith('/a/')) json(response, { data: [{ id: 'gpt-1' }, { id: 'org/other' }] });
      else if (url.startsWith('/b/')) json(response, [{ id: 'bare' }]);
      else if (url.startsWith('/broken/')) json(response, failure('no'), 500);
    };
    const providers = Object.fromEntries(['a', 'b', 'broken', 'silent'].map((name) => [name, upstream.provider(name)]));
    const gateway = await Gateway.start({
      config: {
        providers,
        models: {
          fast: { targets: [{ provider: 'a', model: 'gpt-1' }], aliases: ['quick'] },
          'v*': { targets: [{ provider: 'a', model: 'gpt-*' }] },
          ...Object.fromEntries(
            Object.keys(providers).map((provider) => [`${provider}/*`, { targets: [{ provider, model: '*' }] }]),
          ),
        },
      },
    });
    expect(upstream.gets).toEqual([]);
    for (const { data } of await Promise.all([gateway.openai.models.list(), body(gateway.send('/models'))])) {
      expect(data.map(({ id }: any) => id)).toEqual(['fast', 'quick', 'v1', 'a/gpt-1', 'a/org/other', 'b/bare']);
    }
    expect(await gateway.openai.models.retrieve('a/org/other')).toMatchObject({
      id: 'a/org/other',
      object: 'model',
      owned_by: 'a',
    });
    for (const id of ['fast', 'a/org/other', 'broken/any'])
      expect((await body(gateway.send(`/v1/models/${id}`))).id).toBe(id);
    for (const id of ['nothing', 'a/unlisted']) {
      expect(await refusal(gateway.send(`/v1/models/${id}`))).toMatchObject({ status: 404, code: 'model_not_found' });
    }
    expect(upstream.gets.sort()).toEqual(['/a/v1/models', '/b/v1/models', '/broken/v1/models', '/silent/v1/models']);
    expect(gateway.logs().filter(({ level }) => level === 'warn')).toHaveLength(2);
  });
});

describe('the network', () => {
  let caFile: string;
  let urls: Record<'tls' | 'h2' | 'h2c', string>;
  let sessions = 0;

  beforeAll(async () => {
    const altNames = [{ type: 7 as const, ip: '127.0.0.1' }];
    const pems = await generate([{ name: 'commonName', value: 'test' }], {
      algorithm: 'sha256',
      extensions: [
        { name: 'basicConstraints', cA: true },
        { name: 'subjectAltName', altNames },
      ],
    });
    const tls = { key: pems.private, cert: pems.cert };
    caFile = join(scratch({ 'ca.pem': pems.cert }), 'ca.pem');
    const handle = upstream.handle as any;
    urls = {
      tls: `https://127.0.0.1:${await listen(https.createServer(tls, handle))}/a`,
      h2: `https://127.0.0.1:${await listen(http2.createSecureServer(tls, handle).on('session', () => sessions++))}/a`,
      h2c: `http://127.0.0.1:${await listen(http2.createServer(handle).on('session', () => sessions++))}/a`,
    };
  });

  const at = (base_url: string, more = {}) => ({ type: 'openai-compatible', base_url, ...more });

  test('a private CA is trusted only where it is named, and a dead port is named as such', async () => {
    const port = await freePort();
    const gateway = await start(
      { trusting: at(urls.tls, { ca_file: caFile }), wary: at(urls.tls), dead: at(`http://127.0.0.1:${port}`) },
      { SLUICE_MAX_ATTEMPTS: '1' },
    );
    expect((await gateway.chat('trusting/x')).status).toBe(200);
    expect((await refusal(gateway.chat('wary/x'))).message).toMatch(
      /could not be reached \(DEPTH_ZERO_SELF_SIGNED_CERT\)/,
    );
    expect((await refusal(gateway.chat('dead/x'))).message).toMatch(/could not be reached \(ECONNREFUSED\)/);
  });

  test('NODE_EXTRA_CA_CERTS still counts beside a ca_file', async () => {
    const other = join(scratch({ 'other.pem': (await generate()).cert }), 'other.pem');
    const gateway = await start({ p: at(urls.tls, { ca_file: other }) }, { NODE_EXTRA_CA_CERTS: caFile });
    expect((await gateway.chat('p/x')).status).toBe(200);
  });

  test.each(['h2', 'h2c'] as const)('%s shares one connection, and a cancelled stream harms no other', async (kind) => {
    const gateway = await start({ p: at(urls[kind], { http2: true }) }, { SLUICE_CA_FILE: caFile });
    sessions = 0;
    expect((await gateway.chat('p/warm-up')).status).toBe(200);
    const { open, opened } = gate();
    const held = upstream.lane((response, call) => opened.then(() => answer(response, call)));
    const pending = Array.from({ length: 10 }, () => gateway.stream(`p/${held.model}`, { pad: 'x'.repeat(200_000) }));
    await eventually(() => expect(held.calls).toHaveLength(10));

    const left = upstream.lane(hang);
    const client = new RawClient(gateway.port, chatRequest(`p/${left.model}`));
    await eventually(() => expect(left.calls).toHaveLength(1));
    client.socket.destroy();
    await left.calls[0]!.closed;

    const cut = upstream.lane(
      async (response: ServerResponse) => (sse(response).write(say('half')), await sleep(100), response.destroy()),
    );
    expect(await gateway.stream(`p/${cut.model}`)).toMatchObject({ text: 'half', error: { type: 'server_error' } });
    open();
    expect((await Promise.all(pending)).map(({ text }) => text).join('')).toBe('a'.repeat(10));
    expect(sessions).toBe(1);
    await gateway.expectIdle();
  });

  test('a lost HTTP/2 connection fails its streams, repeats none unseen, and is replaced', async () => {
    const gateway = await start({ p: at(urls.h2c, { http2: true }) }, { SLUICE_MAX_ATTEMPTS: '1' });
    await gateway.chat('p/warm-up');
    const responses: any[] = [];
    const { model, calls } = upstream.lane((response) => responses.push(response));
    const pending = Array.from({ length: 3 }, () => gateway.chat(`p/${model}`));
    await eventually(() => expect(calls).toHaveLength(3));
    responses[0].stream.session.destroy();
    expect((await Promise.all(pending)).map((reply) => reply.status)).toEqual([502, 502, 502]);
    expect((await gateway.chat('p/after')).status).toBe(200);
    expect(calls).toHaveLength(3);
  });

  test('a GOAWAY lets open streams finish, and a full connection is joined by another', async () => {
    const server = http2.createServer({ settings: { maxConcurrentStreams: 2 } }, upstream.handle as any);
    const all: http2.Http2Session[] = [];
    const gateway = await start({
      p: at(`http://127.0.0.1:${await listen(server.on('session', (session) => all.push(session)))}/a`, {
        http2: true,
      }),
    });
    const { open, opened } = gate();
    const { model, calls } = upstream.lane(
      async (response) => (sse(response).write(say('one ')), await opened, response.end(say('two') + END)),
    );
    const pending = Array.from({ length: 5 }, () => gateway.stream(`p/${model}`));
    await eventually(() => expect([calls.length, all.length]).toEqual([5, 3]));
    for (const session of all) session.close();
    await sleep(200);
    expect((await gateway.chat('p/after')).status).toBe(200);
    open();
    expect(await Promise.all(pending)).toMatchObject(Array(5).fill({ text: 'one two', error: undefined }));
  });

  test('an HTTP/2 connection that goes silent is given up, and a slow reader of one loses nothing', async () => {
    const onwards: Socket[] = [];
    const relay = createTcpServer((socket) => {
      onwards.push(connect(Number(new URL(urls.h2c).port), '127.0.0.1').on('error', () => undefined));
      socket.pipe(onwards.at(-1)!).pipe(socket);
    });
    const provider = at(`http://127.0.0.1:${await listen(relay)}/a`, { http2: true, keep_alive_timeout: '1m' });
    const gateway = await start({ p: provider }, { SLUICE_CONNECT_TIMEOUT: '700ms' });
    const flood = say('x'.repeat(50_000)).repeat(150);
    const reply = await gateway.chat(`p/${upstream.lane((response) => sse(response).end(flood + END)).model}`, {
      stream: true,
    });
    await sleep(1600);
    expect((await reply.text()) === flood + FINISH + DONE).toBe(true);
    onwards[0]!.unpipe();
    expect((await gateway.record(await gateway.chat('p/x'))).attempts).toMatchObject([
      { error_code: 'provider_connection_lost' },
      { outcome: 'ok' },
    ]);
    for (const socket of onwards) socket.destroy();
  });

  test('http2 to a server without it is an error that says so', async () => {
    const gateway = await start({ p: at(urls.tls, { http2: true, ca_file: caFile }) }, { SLUICE_MAX_ATTEMPTS: '1' });
    expect((await refusal(gateway.chat('p/x'))).message).toContain('HTTP2_NOT_OFFERED');
  });

  test('HTTPS_PROXY is used with its password, except for NO_PROXY', async () => {
    const tunnels: string[] = [];
    const proxy = createServer().on('connect', (request, socket) => {
      if (request.headers['proxy-authorization'] !== `Basic ${btoa('me:p@ssword')}`)
        return void socket.end('HTTP/1.1 407 No\r\n\r\n');
      tunnels.push(request.url!);
      const onward = connect(Number(request.url!.split(':')[1]), '127.0.0.1', () =>
        socket.write('HTTP/1.1 200 OK\r\n\r\n'),
      );
      socket.on('close', () => onward.destroy());
      socket.pipe(onward.on('error', () => socket.destroy())).pipe(socket);
    });
    const address = `127.0.0.1:${await listen(proxy)}`;
    const providers = { tls: at(urls.tls), h2: at(urls.h2, { http2: true }), plain: upstream.provider('a') };
    const env = { SLUICE_CA_FILE: caFile, SLUICE_MAX_ATTEMPTS: '1', HTTPS_PROXY: `http://me:p%40ssword@${address}` };
    const [proxied, exempt, refused] = await Promise.all([
      start(providers, env),
      start(providers, { ...env, NO_PROXY: 'example.com, 127.0.0.0/8' }),
      start(providers, { ...env, HTTPS_PROXY: `http://me:wrongword@${address}` }),
    ]);

    for (const name of Object.keys(providers)) expect((await exempt.stream(`${name}/x`)).text).toBe('a');
    expect(tunnels).toEqual([]);
    for (const name of Object.keys(providers))
      expect((await proxied.stream(`${name}/x`, { pad: 'x'.repeat(200_000) })).text).toBe('a');
    expect(tunnels).toEqual([new URL(urls.tls).host, new URL(urls.h2).host]);
    expect((await refusal(refused.chat('tls/x'))).message).toContain('the proxy answered 407');
    expect(refused.stdout).not.toContain('wrongword');
  });
});
