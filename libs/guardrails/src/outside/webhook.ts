import { unescape } from 'node:querystring';
import { tlsTrusting, type GuardrailOf } from '@sluice/config';
import { isObject, parseJson } from '@sluice/dialects';
import { Agent, ProxyAgent, request, type Dispatcher } from 'undici';
import { CheckFailure, toCategories, type Submission, type Verdict } from './outside-check';

type Config = GuardrailOf<'webhook'>;

/** An answer may be twice the size of the question, and this much more. */
const ANSWER_ALLOWANCE = 64 * 1024;

/** Idle connections close by themselves, so one that a reload has replaced needs no closing. */
const dispatchers = new WeakMap<Config, Dispatcher>();

/** Aborting `call` ends it. */
export async function askWebhook(
  config: Config,
  { on, texts, request: facts }: Submission,
  call: AbortController,
): Promise<Verdict> {
  const { id, endpoint, model, keyId, team, endUser } = facts;
  const question = {
    guardrail: config.name,
    on,
    request_id: id,
    endpoint,
    model,
    key_id: keyId,
    team,
    end_user: endUser,
    texts,
  };
  const verdict = parseJson(await post(config, JSON.stringify(question), call));
  if (!isObject(verdict) || typeof verdict.flagged !== 'boolean') throw new CheckFailure('invalid_answer');
  if (!verdict.flagged) return { categories: [] };
  const categories = toCategories(Array.isArray(verdict.categories) ? verdict.categories : []);
  const given = verdict.texts;
  if (given === undefined || given === null) return { categories };
  const isWhole =
    Array.isArray(given) && given.length === texts.length && given.every((text) => typeof text === 'string');
  // It did object, so a faulty redaction is no reason to let the text through.
  return isWhole ? { categories, texts: given } : { categories };
}

async function post(config: Config, body: string, call: AbortController): Promise<string> {
  const url = new URL(config.url.reveal());
  const user = url.username && `${unescape(url.username)}:${unescape(url.password)}`;
  const headers = new Map([['content-type', 'application/json']]);
  if (user) headers.set('authorization', `Basic ${Buffer.from(user).toString('base64')}`);
  for (const [name, value] of config.headers) headers.set(name, value.reveal());
  const { signal } = call;
  const timer = setTimeout(() => call.abort(), config.timeout);
  try {
    const options = { method: 'POST', headers, body, signal, dispatcher: dispatcherFor(config) } as const;
    const answer = await request(url.origin + url.pathname + url.search, options);
    const pieces: Buffer[] = [];
    let room = 2 * Buffer.byteLength(body) + ANSWER_ALLOWANCE;
    for await (const piece of answer.body as AsyncIterable<Buffer>) {
      if ((room -= piece.length) < 0) throw new CheckFailure('answer_too_large');
      pieces.push(piece);
    }
    if (answer.statusCode !== 200) throw new CheckFailure(`status_${answer.statusCode}`, answer.statusCode !== 413);
    return Buffer.concat(pieces).toString();
  } catch (error) {
    throw error instanceof CheckFailure ? error : new CheckFailure(signal.aborted ? 'timeout' : 'unreachable');
  } finally {
    clearTimeout(timer);
  }
}

function dispatcherFor(config: Config): Dispatcher {
  let dispatcher = dispatchers.get(config);
  if (dispatcher !== undefined) return dispatcher;
  const tls = tlsTrusting(config.ca);
  const timeouts = { headersTimeout: 0, bodyTimeout: 0 };
  dispatcher =
    config.proxy === undefined
      ? new Agent({ ...timeouts, connect: tls })
      : new ProxyAgent({ ...timeouts, uri: config.proxy.reveal(), requestTls: tls, proxyTls: tls });
  dispatchers.set(config, dispatcher);
  return dispatcher;
}
