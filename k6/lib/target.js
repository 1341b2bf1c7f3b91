import { SharedArray } from 'k6/data';
import exec from 'k6/execution';
import http from 'k6/http';

const NAMED = {
  gateway: { url: 'http://127.0.0.1:4000', key: masterKey, start: 'npm start' },
  direct: { url: 'http://127.0.0.1:4010', key: () => 'none', start: 'npm run fake-provider' },
  litellm: {
    url: 'http://127.0.0.1:4001',
    key: () => __ENV.LITELLM_MASTER_KEY || 'sk-bench-0123456789abcdef',
    start: 'npm run bench -- start litellm',
  },
};

function masterKey() {
  if (__ENV.SLUICE_MASTER_KEY) return __ENV.SLUICE_MASTER_KEY;
  const folder = __ENV.SLUICE_DATA_DIR || '.sluice';
  try {
    return open(`${folder.startsWith('/') ? folder : import.meta.resolve(`../../${folder}`)}/master.key`).trim();
  } catch {
    return undefined;
  }
}

const name = __ENV.TARGET || 'gateway';
const named = Object.keys(NAMED).includes(name) ? NAMED[name] : undefined;
if (named === undefined && !/^https?:\/\//.test(name)) {
  throw new Error(`TARGET: expected ${Object.keys(NAMED).join(', ')} or a URL, not "${name}"`);
}

const keys = __ENV.API_KEYS_FILE ? new SharedArray('keys', () => open(__ENV.API_KEYS_FILE).trim().split(/\s+/)) : [];

// The local master key file is read only for `TARGET=gateway`, so that key is never sent to an arbitrary URL.
const key = keys[0] || __ENV.API_KEY || (named ? named.key() : __ENV.SLUICE_MASTER_KEY || 'none');
if (key === undefined) {
  throw new Error('There is no key. Start the gateway with "npm start", or set SLUICE_MASTER_KEY.');
}

/** A bare origin gets `/v1` appended. Any other URL is used as the base URL, as an OpenAI client would use it. */
const url = (named?.url ?? name).replace(/\/+$/, '');

export const target = {
  name,
  baseUrl: /^https?:\/\/[^/]+$/.test(url) ? `${url}/v1` : url,
  headers: { 'content-type': 'application/json', authorization: `Bearer ${key}`, ...JSON.parse(__ENV.HEADERS || '{}') },
  chatModel: __ENV.CHAT_MODEL || 'demo',
  embedModel: __ENV.EMBED_MODEL || 'demo-embed',
};

/** Returns the next request's headers. If there are several keys, the requests of all clients take them in turn. */
export function nextHeaders() {
  if (keys.length === 0) return target.headers;
  return { ...target.headers, authorization: `Bearer ${keys[exec.scenario.iterationInTest % keys.length]}` };
}

/**
 * Aborts the test if nothing is listening. The check is skipped under the harness, which has already waited for the
 * target and needs a cold target to stay cold.
 */
export function expectListening() {
  if (__ENV.RESULT_FILE || http.get(`${target.baseUrl}/models`, { headers: target.headers }).status !== 0) return;
  exec.test.abort(`Nothing answers at ${target.baseUrl}.${named ? ` Start it with "${named.start}".` : ''}`);
}
