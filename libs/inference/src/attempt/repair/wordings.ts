import { EFFORTS, type Effort, type ModelRules, type Repair } from '@sluice/core';
import { objectOf } from '@sluice/dialects';
import { isValidSampling, repairField, repairForcedTool, repairOutputSchema } from './field-repairs';
import type { SentRequest } from './sent-request';

/** What is known once a wording has matched a provider's message. */
export interface Evidence {
  /** The pattern's first group. */
  readonly named: string;
  readonly message: string;
  readonly sent: SentRequest;
  readonly rules: ModelRules;
}

/** One way in which providers word a refusal. `repair` returns `undefined` if the request does not bear it out. */
export interface Wording {
  readonly pattern: RegExp;
  readonly repair: (evidence: Evidence) => Repair | undefined;
}

/** No model generates more than this, so a larger cap is the client's own error. */
const MAX_PLAUSIBLE_CAP = 2 ** 20;
const MIN_PLAUSIBLE_LIMIT = 256;
/** A prompt that leaves less room than this for the response counts as too long. */
const MIN_ROOM = 1024;
const MAX_BETAS = 32;
/** A beta's full name ends with a date. Betas are dropped by prefix, so a shorter name could match other betas. */
const DATED_BETA = /^[a-z][a-z\d-]{0,63}-\d{4}-?\d\d-?\d\d$/;

const QUOTE = String.raw`\\?['"\x60]?`;
/** A whole field path, so that a nested field is never taken for the top-level field of the same name. */
const FIELD = String.raw`${QUOTE}(?<![\w.\]/-])([a-z](?:[\w.[\]-]{0,62}\w)?)(?![\w[-]|\.\w)${QUOTE}`;
const NOT_SUPPORT = '(?:does not|doesn.t|do not) (?:support|accept|take)';
/** The end of a complaint. Any other continuation, as in "is not allowed to exceed 1", may concern only the value. */
const END = String.raw`(?=[.,;]?(?:\n|$)|[.,;] (?![\d'"\x60])| (?:for|with|by|on|in) (?:this |the )?model)`;
const REFUSED = `(?:(?:(?:is |are )?(?:not|no longer)|isn.t|aren.t) (?:supported|allowed|permitted|accepted|available)|is (?:refused|rejected)|cannot be (?:used|set|specified))${END}`;
const CAP = String.raw`max(?:imum)?[_ ]?(?:completion|output|new)?[_ ]?tokens`;

function wordings(repair: Wording['repair'], ...patterns: string[]): Wording[] {
  return patterns.map((pattern) => ({ pattern: new RegExp(pattern, 'gi'), repair }));
}

/** The refusals that can be repaired, with the more specific first. */
export const WORDINGS: readonly Wording[] = [
  ...wordings(
    () => ({ kind: 'signature', field: 'thinking', rules: {}, isOneOff: true }),
    `invalid ${QUOTE}(?:signature|data)${QUOTE} in ${QUOTE}(?:redacted_)?thinking`,
    String.raw`thinking\.signature: field required|thinking.{0,60}blocks?.{0,60}(?:cannot be modified|is bound to)`,
    '(?:corrupted|invalid) thought.?signature|thought.?signature is (?:not valid|invalid)',
    'encrypted.content.{0,200}could not be (?:verified|decrypted)|invalid_encrypted_content',
    `invalid ${QUOTE}encrypted_(?:content|index)${QUOTE} in`,
  ),
  ...wordings(
    ({ sent }) =>
      isValidSampling('temperature', sent) && isValidSampling('top_p', sent)
        ? { kind: 'sampling', field: 'top_p', rules: { sampling: 'temperature-or-top-p' } }
        : undefined,
    'temperature.{1,8}top_?p.{1,3}cannot both be',
  ),
  ...wordings(
    repairOutputLimit,
    String.raw`${CAP}: \d+ > (\d+), which is the maximum`,
    String.raw`supports at most (\d+) (?:completion|output) tokens`,
    String.raw`${CAP} you requested exceeds the model limit of (\d+)`,
    String.raw`${CAP}${QUOTE} must be (?:less than or equal to|at most|<=) ${QUOTE}(\d+)`,
    String.raw`range of ${CAP} (?:is|should be) \[1, ?(\d+)\]`,
    String.raw`${CAP}.{0,60}above maximum value\. Expected a value <= (\d+)`,
  ),
  ...wordings(
    (evidence) => repairOutputLimit({ ...evidence, named: `${Number(evidence.named) - 1}` }),
    String.raw`${CAP} value of \d+ but the supported range is from 1 \(inclusive\) to (\d+) \(exclusive\)`,
  ),
  ...wordings(repairWindow, String.raw`is too large: .{0,200}\(\d+ > (\d+ - \d+)\)`),
  ...wordings(
    ({ sent }) =>
      sent.hasLaterSystemMessage
        ? { kind: 'system_turns', field: 'system_message', rules: { systemTurns: false } }
        : undefined,
    'system message must be at the beginning',
  ),
  ...wordings(
    repairEffort,
    `effort${QUOTE} ${NOT_SUPPORT} ${QUOTE}[a-z]+`,
    `${NOT_SUPPORT} (?:the )?(?:reasoning.)?effort(?: level| value)? ${QUOTE}(?:${EFFORTS.join('|')})`,
    `(?:thinking.?level|effort(?: level)?|unsupported value:) ${QUOTE}(?:${EFFORTS.join('|')})${QUOTE} is not supported`,
    `effort${QUOTE}:? (?:must be one of|input should be)`,
    `effort(?: level)?${QUOTE}:? ${QUOTE}(?:${EFFORTS.join('|')})${QUOTE}(?: ${REFUSED}|. expected one of)`,
    `invalid value: ${QUOTE}(?:${EFFORTS.join('|')})${QUOTE}. supported values`,
  ),
  ...wordings(
    ({ sent, rules }) =>
      thinkingType(sent) === 'disabled' || objectOf(sent.setting('thinking_config')).thinkingBudget === 0
        ? {
            kind: 'effort',
            field: 'reasoning_effort',
            rules: { efforts: without(rules, 'none') },
            dependsOn: ['reasoning', 'effort'],
          }
        : undefined,
    `thinking.{1,12}disabled${QUOTE} is not supported|thinking cannot be (?:disabled|turned off)`,
    'only works in thinking mode|does not support setting thinking_budget to 0',
  ),
  ...wordings(
    ({ sent }) => (thinkingType(sent) === 'enabled' ? controlledBy('effort') : undefined),
    `thinking.{1,12}enabled${QUOTE} is not supported`,
  ),
  ...wordings(
    ({ sent }) => (thinkingType(sent) === 'adaptive' || sent.effort !== undefined ? controlledBy('budget') : undefined),
    `(?:adaptive thinking|thinking.type.adaptive${QUOTE}|thinking.?level) is not supported`,
  ),
  ...wordings(
    ({ sent }) => repairForcedTool(sent),
    `tool_choice.{0,50}(?:(?:is|are) not (?:supported|compatible)|is incompatible)|${NOT_SUPPORT} (?:this |a )?(?:tool_choice|forced tool)`,
    `tool_choice(?:.type)?${QUOTE}:? (?:must|input should) be ${QUOTE}auto${QUOTE}(?: or ${QUOTE}none${QUOTE})?${END}`,
    'tool_choice forces tool use|forced (?:tool|function) (?:use|choice|calls?|calling).{0,30}(?:not |un)supported',
  ),
  ...wordings(
    ({ sent }) => repairOutputSchema(sent),
    `of type ${QUOTE}json_schema${QUOTE} is not supported|this response_format type is unavailable`,
    `${NOT_SUPPORT} (?:structured outputs?|output format|response format ${QUOTE}json_schema)`,
  ),
  ...wordings(
    repairBetas,
    String.raw`unexpected value\(s\) (.{1,1000}?) for the .?anthropic-beta`,
    '(?:unsupported|unknown|invalid) (?:anthropic-)?beta(?: flag| header| value)?s?(?:: (.{1,1000}))?',
    String.raw`\bbeta(?: flag| header| value)?:? ${QUOTE}([\w-]{1,80})${QUOTE} ${REFUSED}`,
  ),
  ...wordings(
    () => ({ kind: 'call_ids', field: 'tool_call_id', rules: { callIds: 'nine-characters' } }),
    'must be a-z, A-Z, 0-9, with a length of 9',
  ),
  ...wordings(
    ({ rules }) =>
      rules.callIds === 'any' ? { kind: 'call_ids', field: 'tool_call_id', rules: { callIds: 'portable' } } : undefined,
    String.raw`(?:tool_calls\[\d+\]\.id|call_id)${QUOTE}: string too long|tool_use[._]id: string should match pattern`,
  ),
  ...wordings(
    ({ named, sent }) => repairField(named, sent),
    `(?:unsupported|unknown|unrecognized) (?:parameter|field|name|request arguments? supplied):? ${FIELD}`,
    `${FIELD}(?: parameter| field)? (?:is|are) (?:not supported|unsupported|deprecated)`,
    `${FIELD}(?: parameter| field)?:? ${REFUSED}`,
    String.raw`${FIELD} (?:must|(?:may|can) only) be (?:set to )?1(?:\.0)? (?:for|with|on) this model`,
    `${NOT_SUPPORT} (?:the )?(?:parameters?:? |argument:? )?\\[?${FIELD}`,
    `argument not supported on this model: ${FIELD}`,
    `${FIELD} ${NOT_SUPPORT} [\\d.-]+ with this model. Only the default`,
    `invalid ${FIELD}: only [\\d.]+ is allowed`,
    `${FIELD}: extra inputs are not permitted`,
    String.raw`extra_forbidden['"], ?['"]loc['"]: ?[[(]['"]body['"], ?${FIELD},?[\])]`,
    String.raw`extraneous key \[${FIELD}\] is not permitted`,
  ),
  ...wordings(
    ({ sent }) => repairField('presence_penalty', sent) ?? repairField('frequency_penalty', sent),
    'penalty is not enabled for',
  ),
];

function repairOutputLimit({ named, sent }: Evidence): Repair | undefined {
  const [limit, cap] = [Number(named), sent.tokenCap];
  if (typeof cap !== 'number' || cap > MAX_PLAUSIBLE_CAP || cap <= limit || limit < MIN_PLAUSIBLE_LIMIT)
    return undefined;
  // The limit must only lower caps. For a request with no cap, it could raise the default above what a budget reserved.
  return { kind: 'max_output_tokens', field: 'max_tokens', rules: { maxOutputTokens: limit }, dependsOn: ['tokenCap'] };
}

/** Lowers the cap to the room that vLLM says the prompt leaves in the context window. */
function repairWindow({ named, sent }: Evidence): Repair | undefined {
  const [window = 0, prompt = 0] = named.split(' - ').map(Number);
  const [room, cap] = [window - prompt, sent.tokenCap];
  if (typeof cap !== 'number' || cap <= room || room < MIN_ROOM) return undefined;
  return { kind: 'context_window', field: 'max_tokens', rules: { maxOutputTokens: room }, isOneOff: true };
}

function repairEffort({ message, sent, rules }: Evidence): Repair | undefined {
  const refused = sent.effort;
  if (refused === undefined) return undefined;
  const list = /(?:supported (?:values|levels)|one of|should be)(.*)/is.exec(message)?.[1] ?? '';
  const words = new Set(list.toLowerCase().split(/\W+/));
  const listed = EFFORTS.filter((effort) => words.has(effort));
  const repair = { kind: 'effort', field: 'reasoning_effort' } as const;
  // Claude turns thinking off with another field, so its list of levels says nothing about `none`.
  const off = rules.family === 'claude' ? rules.efforts.filter((level) => level === 'none' && level !== refused) : [];
  if (listed.length > 0) return words.has(refused) ? undefined : { ...repair, rules: { efforts: [...off, ...listed] } };
  if (!message.toLowerCase().includes(refused)) return undefined;
  return { ...repair, rules: { efforts: without(rules, refused) }, dependsOn: ['reasoning', 'effort'] };
}

/** Clients choose their betas freely, so a refused beta is remembered only for the tenant that sent it. */
function repairBetas({ named, sent }: Evidence): Repair | undefined {
  const words = new Set(named.split(/[^\w-]+/));
  const refused = sent.betas.filter((beta) => named === '' || words.has(beta));
  const mayDrop = (beta: string): boolean => DATED_BETA.test(beta) && !/safe|guard/.test(beta);
  if (refused.length === 0 || refused.length > MAX_BETAS || !refused.every(mayDrop)) return undefined;
  const isOneOff = named === '' && refused.length > 1;
  return { kind: 'beta', field: 'anthropic-beta', rules: { droppedBetas: refused }, dependsOn: ['tenant'], isOneOff };
}

function controlledBy(reasoning: ModelRules['reasoning']): Repair {
  return { kind: 'reasoning', field: 'thinking', rules: { reasoning } };
}

function thinkingType(sent: SentRequest): unknown {
  return objectOf(sent.setting('thinking')).type;
}

function without({ efforts }: ModelRules, refused: Effort): Effort[] {
  return efforts.filter((effort) => effort !== refused);
}
