import { isObject, numberOf, objectsOf, parseJson, textOf, type JsonObject } from '../json/json-value';

/** What a provider said about a failure, whichever way it shaped it. Nothing in it is scrubbed yet. */
export interface ErrorReport {
  readonly message: string;
  readonly type?: string;
  readonly code?: string;
  readonly param?: string;
  /** The HTTP status that the body itself names. */
  readonly status?: number;
  /** Google gives this in the body. */
  readonly retryAfterMs?: number;
  /** The whole body, if OpenAI's clients can read it as it is. */
  readonly body?: JsonObject;
  /** That body as it was written. */
  readonly text?: string;
  /** It was a line of text and not JSON, so something other than the API may have sent it. */
  readonly plain?: boolean;
}

/**
 * Finds the error in a parsed body or event. `failed` says that there is known to be one, so that
 * a bare `message` or `detail` counts too.
 */
export function readErrorReport(value: unknown, failed = false): ErrorReport | undefined {
  // Google's compatible route wraps its error in an array.
  const body: unknown = Array.isArray(value) ? value[0] : value;
  if (!isObject(body)) return undefined;
  const { error, base_resp: minimax } = body;
  if (isObject(error)) {
    return {
      ...report(error, error.message ?? error),
      body: typeof error.message === 'string' ? { ...body } : undefined,
    };
  }
  // xAI and Ollama give the message alone.
  if (typeof error === 'string' && error !== '') return report(body, error);
  // MiniMax answers 200 whatever happens, and puts the outcome here.
  if (isObject(minimax) && minimax.status_code) return report({ code: minimax.status_code }, minimax.status_msg);
  // Mistral, vLLM, Bedrock and Responses streams have flat errors, and FastAPI servers a `detail`.
  const message = body.message ?? body.detail ?? body.Message;
  return body.object === 'error' || body.type === 'error' || (failed && message !== undefined)
    ? report(body, message)
    : undefined;
}

/** Reads a body that is known to report a failure. A web page or an empty one says nothing. */
export function readErrorText(text: string): ErrorReport | undefined {
  const value = parseJson(text);
  if (value === undefined) return /^\s*[^\s<{[]/.test(text) ? { message: text.trim(), plain: true } : undefined;
  const found = readErrorReport(value, true);
  return found && isObject(value) ? { ...found, text } : found;
}

/** The same for an event. `data` is latin1, as the framer gives it. */
export function readStreamError(data: string): ErrorReport {
  const text = Buffer.from(data, 'latin1').toString();
  return readErrorText(text) ?? { message: text };
}

/** The failure in text that is no event: llama.cpp's `error:` line, or bare JSON. `text` is latin1. */
export function readStrayError(text: string): ErrorReport | undefined {
  const json = text.replace(/^error: ?(.*)/s, '{"error":$1}');
  return readErrorReport(parseJson(json)) && readStreamError(json);
}

function report(source: JsonObject, message: unknown): ErrorReport {
  // Google names the kind of error in `status`, and says more in `details`.
  const details = objectsOf(source.details);
  const delay = Number.parseFloat(textOf(details.find((detail) => detail.retryDelay)?.retryDelay));
  return {
    message: typeof message === 'string' ? message : JSON.stringify(message ?? ''),
    type: label(source.type) ?? (textOf(source.status) || undefined),
    code: label(details.find((detail) => detail.reason)?.reason ?? source.code),
    param: label(source.param),
    status: [source.status_code, source.status, source.code].map(numberOf).find((code) => code >= 400 && code < 600),
    retryAfterMs: delay > 0 && delay < 1e6 ? delay * 1000 : undefined,
  };
}

function label(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? `${value}` : undefined;
}
