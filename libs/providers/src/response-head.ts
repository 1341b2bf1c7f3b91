/** What the gateway needs from the status and headers of a provider's response. */
export interface ResponseHead {
  readonly status: number;
  readonly contentEncoding: string | undefined;
  readonly requestId: string | undefined;
  readonly retryAfterMs: number | undefined;
  /** Bedrock names the kind of an error only here. */
  readonly errorType: string | undefined;
  /** All header names and values, alternating. */
  readonly raw: readonly string[];
}

const WANTED = [
  'content-encoding',
  'x-request-id',
  'retry-after',
  'retry-after-ms',
  'request-id',
  'x-amzn-requestid',
  'x-amzn-errortype',
];
const WANTED_LENGTHS = new Set(WANTED.map((name) => name.length));

/** `raw` holds header names and values, alternating. */
export function readHead(status: number, raw: readonly string[]): ResponseHead {
  const values: (string | undefined)[] = [];
  for (let i = 0; i < raw.length; i += 2) {
    const name = raw[i] as string;
    if (!WANTED_LENGTHS.has(name.length)) continue;
    const index = WANTED.indexOf(name.toLowerCase());
    if (index !== -1) values[index] = raw[i + 1]?.trim();
  }
  const [contentEncoding, openaiId, retryAfter, retryAfterMs, anthropicId, awsId, errorType] = values;
  const requestId = openaiId ?? anthropicId ?? awsId;
  return {
    status,
    contentEncoding,
    requestId: requestId !== undefined && /^[!-~]{1,200}$/.test(requestId) ? requestId : undefined,
    retryAfterMs: status === 200 ? undefined : readRetryAfter(retryAfter, retryAfterMs),
    errorType: errorType?.split(':')[0],
    raw,
  };
}

/** Returns the headers whose lower-case names match, as alternating names and values. */
export function pickHeaders({ raw }: ResponseHead, names: RegExp): string[] {
  const picked: string[] = [];
  for (let i = 0; i < raw.length; i += 2) {
    const name = (raw[i] as string).toLowerCase();
    const value = names.test(name) ? raw[i + 1] : undefined;
    if (value !== undefined && /^[\w-]+$/.test(name) && /^[ -~]{1,4096}$/.test(value)) picked.push(name, value);
  }
  return picked;
}

const MAX_RETRY_AFTER_MS = 7 * 86_400_000;

/** Azure has sent `retry-after: 1` with `retry-after-ms: 0`, so the finer header wins only if it is above zero. */
function readRetryAfter(secondsOrDate = '', milliseconds = ''): number | undefined {
  const coarse = /^[\d.]+$/.test(secondsOrDate) ? Number(secondsOrDate) * 1000 : Date.parse(secondsOrDate) - Date.now();
  const ms = [Number(milliseconds), coarse].find((value) => value > 0);
  return ms === undefined ? undefined : Math.min(ms, MAX_RETRY_AFTER_MS);
}
