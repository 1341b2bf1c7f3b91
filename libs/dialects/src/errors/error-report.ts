import { isObject, numberOf, objectsOf, parseJson, textOf, type JsonObject } from '../json/json-value';

/** A provider's description of an error, read from any vendor's format. Secrets have not been removed yet. */
export interface ErrorReport {
  readonly message: string;
  readonly type?: string;
  readonly code?: string;
  readonly param?: string;
  /** The HTTP status that the body itself states. */
  readonly status?: number;
  /** The retry delay, which Google states in the body. */
  readonly retryAfterMs?: number;
  /** The whole body, if OpenAI's clients can read it unchanged. */
  readonly body?: JsonObject;
  /** The original text of `body`. */
  readonly text?: string;
  /** True if the body was plain text and not JSON, so that a proxy may have sent it instead of the API. */
  readonly plain?: boolean;
}

/**
 * Finds the error in a parsed body or event. If `failed` is true, the body is known to be an error, so a bare `message`
 * or `detail` also counts.
 */
export function readErrorReport(value: unknown, failed = false): ErrorReport | undefined {
  // Google's OpenAI-compatible route wraps its error in an array.
  const body: unknown = Array.isArray(value) ? value[0] : value;
  if (!isObject(body)) return undefined;
  const { error, base_resp: minimax } = body;
  if (isObject(error)) {
    return {
      ...report(error, error.message ?? error),
      body: typeof error.message === 'string' ? { ...body } : undefined,
    };
  }
  // xAI and Ollama send only the message.
  if (typeof error === 'string' && error !== '') return report(body, error);
  // MiniMax always responds with 200, and puts the outcome in `base_resp`.
  if (isObject(minimax) && minimax.status_code) return report({ code: minimax.status_code }, minimax.status_msg);
  // Mistral, vLLM, Bedrock and Responses streams have flat errors, and FastAPI servers send a `detail`.
  const message = body.message ?? body.detail ?? body.Message;
  return body.object === 'error' || body.type === 'error' || (failed && message !== undefined)
    ? report(body, message)
    : undefined;
}

/** Reads a body that is known to report an error. Returns `undefined` for an HTML page or an empty body. */
export function readErrorText(text: string): ErrorReport | undefined {
  const value = parseJson(text);
  if (value === undefined) return /^\s*[^\s<{[]/.test(text) ? { message: text.trim(), plain: true } : undefined;
  const found = readErrorReport(value, true);
  return found && isObject(value) ? { ...found, text } : found;
}

/** Reads an event that is known to report an error. `data` is latin1, as the framer provides it. */
export function readStreamError(data: string): ErrorReport {
  const text = Buffer.from(data, 'latin1').toString();
  return readErrorText(text) ?? { message: text };
}

/** Throws the error in stream text that is not an event: llama.cpp's `error:` line, or bare JSON. `text` is latin1. */
export function checkStrayText(text: string, context: { classifyError(report: ErrorReport): Error }): void {
  const json = text.replace(/^error: ?(.*)/s, '{"error":$1}');
  if (readErrorReport(parseJson(json)) !== undefined) throw context.classifyError(readStreamError(json));
}

function report(source: JsonObject, message: unknown): ErrorReport {
  // Google names the kind of error in `status`, and gives the specifics in `details`.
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
