import { ByteList } from '@sluice/core';
import type { Agent } from 'undici';
import type { GuardrailOf } from '@sluice/catalog';
import { isObject, parseJson } from '@sluice/dialects';
import { basicAuthorization, createAgent } from '@sluice/http-client';
import { joinInSteps, writeString } from '../body-text';
import { TimeSlicer } from '../time-slicer';
import { ExternalGuardrailError, toCategories, type Submission, type Verdict } from './external-guardrail';

type Config = GuardrailOf<'webhook'>;

/** A response may be twice the size of the request, plus this many bytes. */
const RESPONSE_ALLOWANCE = 64 * 1024;

/**
 * Idle connections close by themselves, so an agent does not need to be closed when a reload replaces its guardrail.
 */
const agents = new WeakMap<Config, Promise<Agent>>();

/** Sends texts to a guardrail's webhook and returns its verdict. Aborting `controller` cancels the request. */
export async function askWebhook(
  config: Config,
  { on, texts, request: facts }: Submission,
  controller: AbortController,
): Promise<Verdict> {
  const { id, endpoint, model, keyId, team, endUser } = facts;
  const payload = {
    guardrail: config.name,
    on,
    request_id: id,
    endpoint,
    model,
    key_id: keyId,
    team,
    end_user: endUser,
  };
  const verdict = parseJson(await post(config, await writePayload(payload, texts), controller));
  if (!isObject(verdict) || typeof verdict.flagged !== 'boolean') throw new ExternalGuardrailError('invalid_answer');
  if (!verdict.flagged) return { categories: [] };
  const categories = toCategories(Array.isArray(verdict.categories) ? verdict.categories : []);
  const given = verdict.texts;
  if (given === undefined || given === null) return { categories };
  const isValid =
    Array.isArray(given) && given.length === texts.length && given.every((text) => typeof text === 'string');
  // The webhook flagged the text, so an invalid redaction must not let the text through.
  return isValid ? { categories, texts: given } : { categories };
}

/** Writes the payload with its `texts`, and yields to the event loop while it writes long or many texts. */
async function writePayload(payload: object, texts: Submission['texts']): Promise<Buffer> {
  const slicer = new TimeSlicer();
  const body = ByteList.of(Buffer.from(`${JSON.stringify(payload).slice(0, -1)},"texts":[`));
  for (const [i, { path, text }] of texts.entries()) {
    body.push(Buffer.from(`${i === 0 ? '' : '},'}{"path":${JSON.stringify(path)},"text":`));
    await writeString(body, text, slicer);
  }
  body.push(Buffer.from('}]}'));
  return joinInSteps(body, slicer);
}

async function post(config: Config, body: Buffer, controller: AbortController): Promise<string> {
  const url = new URL(config.url.reveal());
  const authorization = basicAuthorization(url);
  const headers = new Map([['content-type', 'application/json']]);
  if (authorization !== undefined) headers.set('authorization', authorization);
  for (const [name, value] of config.headers) headers.set(name, value.reveal());
  const agent = await agentFor(config);
  const { signal } = controller;
  const timer = setTimeout(() => controller.abort(), config.timeout);
  try {
    const path = url.pathname + url.search;
    const response = await agent.request({ method: 'POST', origin: url.origin, path, headers, body, signal });
    const pieces: Buffer[] = [];
    let bytesLeft = 2 * body.length + RESPONSE_ALLOWANCE;
    for await (const piece of response.body as AsyncIterable<Buffer>) {
      if ((bytesLeft -= piece.length) < 0) throw new ExternalGuardrailError('answer_too_large');
      pieces.push(piece);
    }
    if (response.statusCode !== 200)
      throw new ExternalGuardrailError(`status_${response.statusCode}`, response.statusCode !== 413);
    return Buffer.concat(pieces).toString();
  } catch (error) {
    throw error instanceof ExternalGuardrailError
      ? error
      : new ExternalGuardrailError(signal.aborted ? 'timeout' : 'unreachable');
  } finally {
    clearTimeout(timer);
  }
}

function agentFor(config: Config): Promise<Agent> {
  let agent = agents.get(config);
  if (agent === undefined) agents.set(config, (agent = createAgent(config, { headersTimeout: 0, bodyTimeout: 0 })));
  return agent;
}
