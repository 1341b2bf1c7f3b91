import { createReadStream } from 'node:fs';
import type { ModelFactsSource } from '@sluice/config';
import { decodeText } from '@sluice/core';
import { basicAuthorization, createAgent } from '@sluice/http-client';
import { RefusedUpdate } from './refused-update';

const MAX_MIB = 16;
const TIMEOUT_MS = 10_000;

/** Reads the overlay's text from its file or its URL. Redirects are not followed. */
export async function readSource(source: ModelFactsSource): Promise<string> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  if (!source.isUrl) return collect(createReadStream(source.location.reveal(), { signal }));
  const url = new URL(source.location.reveal());
  const agent = await createAgent(source);
  try {
    const headers = url.username === '' ? {} : { authorization: basicAuthorization(url) };
    const path = url.pathname + url.search;
    const { statusCode, body } = await agent.request({ method: 'GET', origin: url.origin, path, headers, signal });
    if (statusCode === 200) return await collect(body);
    await body.dump();
    throw new Error(`The server responded with status ${statusCode}.`);
  } finally {
    await agent.destroy();
  }
}

async function collect(stream: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > MAX_MIB * 2 ** 20) throw new RefusedUpdate([`the file is over ${MAX_MIB} MiB`]);
    chunks.push(chunk);
  }
  const text = decodeText(Buffer.concat(chunks));
  if (text === undefined) throw new RefusedUpdate(['the file is not UTF-8 or UTF-16']);
  return text;
}
