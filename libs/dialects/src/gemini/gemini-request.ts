import { ByteList, invalidRequest } from '@sluice/core';
import type { RequestSchema } from '../body-survey';
import type { AttemptContext, ClientRequest, DialectPlan, Plan } from '../client-request';
import type { Destination } from '../destination';
import { Fitting } from '../fitting/fitting';
import { JsonFields, seek } from '../json/json-fields';
import type { JsonReader } from '../json/json-reader';
import { isCount, numberOf } from '../json/json-value';
import { writeJson } from '../json/raw-json';
import { googleModelName } from '../model-name';
import { lastBundleIssuer } from '../neutral/signature-bundle';
import { PATH_FIELDS } from '../path-api';
import { readerFor } from '../reader-for';
import { RequestBody } from '../request-body';
import { isTrue, stringField } from '../request-fields';
import { mediaPositions } from '../text/inline-media';
import { planCount } from '../translation/count-tokens';
import { translate } from '../translation/translate';
import { fitGemini } from './fit-gemini';
import { geminiClient } from './gemini-client';

const SCHEMA: RequestSchema = {
  guarded: new Set([...PATH_FIELDS, 'contents']),
  media: mediaPositions(['contents.*.parts.*', 'contents.*.parts.*.functionResponse.parts.*']),
};

const COUNT_FIELD = 'totalTokens';
/** Google allows no more candidates than this. */
const MAX_CANDIDATES = 8;

export function scanGeminiRequest(bytes: ByteList): ClientRequest {
  return RequestBody.scan(bytes, SCHEMA, (body, reader) => new GeminiRequest(body, reader, false));
}

export function scanGeminiCount(bytes: ByteList): ClientRequest {
  return RequestBody.scan(bytes, SCHEMA, (body, reader) => new GeminiRequest(body, reader, true));
}

/** A normalized Gemini request, either to generate a response or to count tokens. */
class GeminiRequest implements ClientRequest {
  readonly model: string;
  readonly estimatedInputTokens: number;
  readonly stream: boolean;
  readonly outputCap: number | undefined;
  readonly choices: number;
  readonly endUser = undefined;
  readonly serviceTier: string | undefined;
  readonly lastIssuer: string | undefined;

  constructor(
    readonly body: RequestBody,
    reader: JsonReader,
    private readonly isCount: boolean,
  ) {
    body.fields.required('contents', 'array');
    this.model = body.model;
    this.estimatedInputTokens = body.estimatedTokens;
    this.stream = isTrue(reader, body.fields.find('stream'));
    this.serviceTier = stringField(body, reader, 'serviceTier')?.toLowerCase();
    this.lastIssuer = body.once('issuer', () => lastBundleIssuer(reader.bytes));
    const [cap, candidates] = body.once('limits', () => readLimits(body, reader));
    if (candidates > MAX_CANDIDATES)
      throw invalidRequest('invalid_value', `"candidateCount" is over the limit of ${MAX_CANDIDATES}.`);
    this.choices = candidates || 1;
    this.outputCap = cap * this.choices || undefined;
  }

  plan(destination: Destination, context: AttemptContext): Plan | Promise<Plan> {
    const { body, stream, estimatedInputTokens } = this;
    if (destination.dialects.includes('gemini')) return this.passThrough(destination, context);
    if (this.isCount) return planCount(body, geminiClient, destination, context, COUNT_FIELD);
    const request = { codec: geminiClient, body: body.parseConversation(), stream, estimatedInputTokens };
    return translate(request, destination, context);
  }

  private passThrough(destination: Destination, context: AttemptContext): DialectPlan {
    const { stream, choices, estimatedInputTokens: inputTokens } = this;
    const fitting = new Fitting(this.body);
    for (const name of PATH_FIELDS) fitting.set(name, undefined);
    fitGemini(fitting, destination, this.lastIssuer !== undefined);
    const plan = { rewritten: true, dropped: fitting.dropped.header };
    if (!this.isCount) {
      const reader = readerFor({ type: 'gemini', stream, inputTokens, choices }, context);
      return { ...plan, route: 'gemini', body: fitting.finish() as ByteList, ...reader };
    }
    const reader = readerFor({ type: 'count', field: COUNT_FIELD, passesThrough: true }, context);
    return { ...plan, route: 'count-gemini', body: countBodyFor(fitting, destination), ...reader };
  }
}

/** AI Studio takes a whole request inside `generateContentRequest`, and Vertex takes a few fields at the top level. */
function countBodyFor(fitting: Fitting, { platform, model }: Destination): ByteList {
  const isVertex = platform === 'vertex';
  const fields = [...fitting.finishAsTree()].filter(([name]) => !(isVertex && /^(?:toolConfig|safety)/.test(name)));
  const named = new Map<string, unknown>([['model', googleModelName(model)], ...fields]);
  return ByteList.of(Buffer.from(writeJson(isVertex ? new Map(fields) : { generateContentRequest: named })));
}

/** Returns the token cap and the number of candidates, with zero for one that is not given. */
function readLimits({ fields }: RequestBody, reader: JsonReader): [cap: number, candidates: number] {
  const config = fields.optional('generationConfig', 'object');
  const settings = config && new JsonFields(seek(reader, config));
  const read = (name: string): number => {
    const field = settings?.find(name);
    if (field === undefined) return 0;
    // Google also accepts a number in a string.
    const count = field.end - field.valueStart > 32 ? NaN : numberOf(seek(reader, field).readValue());
    if (isCount(count)) return count;
    const path = `generationConfig.${name}`;
    throw invalidRequest('invalid_type', `"${path}" must be a whole number that is not negative.`, path);
  };
  return [read('maxOutputTokens'), read('candidateCount')];
}
