import { hash } from 'node:crypto';
import { ModelPattern, safetyFieldNamed } from '@sluice/core';
import { guessMode } from '../../guess-mode';
import { readConnection, type Connection } from './connection';
import { lostByDeployment, type LostControl } from '../settings/controls';
import { readPrice, replacesList } from './price';
import { extraBody, readSafety } from './provider-fields';
import type { LitellmFile } from '../input/read-file';
import { DEPLOYMENT_REASONS, reasonFor } from '../reasons';
import { isConversation, requestDefaults, typed } from './request-defaults';
import { isOn, type Section } from '../input/section';
import { Disabled, Skip } from './skip';
import { readUpstream, type Upstream } from './upstream';
import { isMapping, namesOf, unlessEmpty, type Mapping, type Value } from '../input/values';
import { withoutPrefix } from './vendors';

/** An amount and a duration, with the name and the location of the setting that they come from. */
export interface GivenBudget {
  readonly usd: number | undefined;
  readonly duration: string | undefined;
  readonly control: LostControl;
}

/** One parsed entry of `model_list`. */
export interface Deployment {
  readonly name: string;
  readonly id: string;
  /** True if the file gives the id, so that fallbacks and clients may use it as a model name. */
  readonly hasOwnId: boolean;
  /** The value of `litellm_params.model`. */
  readonly spelling: string;
  readonly prefix: string;
  readonly mode: string;
  readonly connection: Connection;
  readonly model: string;
  /** The fields of the deployment's target that do not depend on its model group. */
  readonly target: Mapping;
  readonly shares: Readonly<Record<'weight' | 'rpm' | 'tpm', number | undefined>>;
  readonly order: number | undefined;
  readonly maxParallel: number | undefined;
  /** The timeout in seconds. `streamTimeout` has the same unit. */
  readonly timeout: number | undefined;
  readonly streamTimeout: number | undefined;
  readonly retries: number | undefined;
  readonly budget: GivenBudget;
  readonly accessGroups: readonly string[];
  readonly info: Mapping;
  /** The deployment's restrictions that Sluice cannot enforce. */
  readonly lostControls: readonly LostControl[];
}

/** Matches unknown fields that look like credentials, which must not be sent in a request's body. */
const CREDENTIAL = /secret|password|credential|key$|(?:^|_)token$|^(?:client|tenant)_id$|^azure_(?:ad|username)/;
const REQUEST_FIELD =
  /^(?:temperature|top_[pk]|min_p|max_(?:completion_|output_)?tokens|stop|seed|user|\w+_penalty|logit_bias|(?:top_)?logprobs|response_format|tools|tool_choice|parallel_tool_calls|reasoning(?:_effort)?|thinking|verbosity|service_tier|store|prompt_cache_\w+|safety_identifier|web_search_options|stream_options|modalities|dimensions|encoding_format|input_type|size|quality|style|voice|speed)$/;
const CONNECTION = /^(?:aws|azure|vertex|api|litellm)_|^(?:organization|base_url)$/;
const CLIENT_ONLY_FIELD = /^(?:n|stream|best_of|messages|prompt|input|models|background|fallbacks)$/;
const OPENAI_ONLY_MODES = /^(?:image_|audio_|realtime|moderation|rerank|completion$)/;
const UNSERVED_MODES = /^(?:video_generation|ocr|search|vector_store)$/;

/** Returns the rules under which the fields in `allowed_openai_params` reach the provider. */
function rulesAllowing(names: readonly string[], isClaude: boolean): Mapping | undefined {
  const rules = {
    ...(names.some((name) => /^(?:temperature|top_[pk]|\w+_penalty|logit_bias|(?:top_)?logprobs)$/.test(name)) && {
      sampling: 'all',
    }),
    ...(names.includes('stop') && { stop_sequences: true }),
    ...(names.includes('reasoning_effort') && !isClaude && { reasoning: 'effort' }),
  };
  return Object.keys(rules).length === 0 ? undefined : rules;
}

export function readDeployment(name: string, spelling: string, entry: Entry, file: LitellmFile): Deployment {
  const { params, info, where } = entry;
  if (info.flag('blocked')) throw new Disabled('its model_info says that it is blocked');
  if (params.take('mock_response') !== undefined) throw new Skip('Sluice gives no mock_response');
  if (info.take('team_id') !== undefined) throw new Skip('a model here cannot be kept for one team by its team_id');
  const upstream = readUpstream(spelling, params, file);
  const mode = readMode(info, upstream);
  const connection = readConnection(upstream, params, where, file);
  const price = readPrice(params, info);
  const baseModel = params.string('base_model') ?? info.string('base_model');
  const base = baseModel && withoutPrefix(baseModel);
  const dropped = [params, file.litellm].flatMap((section) => namesOf(section.take('additional_drop_params')));
  // What a model is known to refuse is always left out, which is all that `drop_params` asks for.
  params.take('drop_params');
  const allowed = namesOf(params.take('allowed_openai_params'));
  const ownId = info.string('id');
  const routing = {
    shares: { weight: params.number('weight'), rpm: share('rpm', entry), tpm: share('tpm', entry) },
    order: params.number('order'),
    maxParallel: params.number('max_parallel_requests'),
    timeout: params.number('timeout') ?? params.number('request_timeout'),
    streamTimeout: params.number('stream_timeout'),
    retries: params.number('num_retries') ?? params.number('max_retries'),
  };
  const budget: GivenBudget = {
    usd: params.number('max_budget'),
    duration: params.string('budget_duration'),
    control: ['max_budget', `${where}.max_budget`],
  };
  const lostControls = lostByDeployment(entry, file);
  const [given, extra] = requestFields(entry, file);
  const isChat = isConversation(mode);
  const safety = isChat
    ? readSafety([...given, ...extra], (connection.fields.headers ?? {}) as Mapping, upstream, where, file)
    : undefined;
  for (const [key] of [...given, ...extra].filter(([field]) => !isChat && safetyFieldNamed(field)))
    file.notices.notApplied(`${where}.${key}`, `a provider's safety settings do not apply to the mode ${mode}`);
  // Defaults are in the client's dialect, so a chat deployment's other fields would be lost in translation.
  const isDefault = ([key]: Field): boolean => !safetyFieldNamed(key) && (!isChat || REQUEST_FIELD.test(key));
  const forProvider = (fields: readonly Field[]): Field[] =>
    fields
      .filter((field) => !isDefault(field) && !safetyFieldNamed(field[0]) && !dropped.includes(field[0]))
      .map(([key, value]) => [key, typed(value)]);
  const isClaude = /claude/.test(base ?? upstream.model);
  const defaults = requestDefaults(Object.fromEntries([...given, ...extra].filter(isDefault)), mode, isClaude);
  for (const [key] of info.unread.filter(([unread]) => /cost/.test(unread)))
    file.notices.notApplied(`${where}.model_info.${key}`, 'Sluice has no price of that kind');
  // LiteLLM's own ids also hash the secrets, so they cannot be reproduced from a file that has only references.
  const id = ownId ?? hash('sha256', JSON.stringify([name, spelling, connection.name]));
  return {
    ...routing,
    name,
    id,
    hasOwnId: ownId !== undefined,
    spelling,
    prefix: upstream.prefix,
    mode,
    connection,
    model: upstream.model,
    target: {
      price,
      priced_as: replacesList(price) ? undefined : base,
      defaults,
      rules: rulesAllowing(allowed, isClaude),
      extra_body: extraBody(forProvider(given), forProvider(extra), upstream),
      ...safety?.fields,
      drop: unlessEmpty(dropped.filter((field) => isTopLevel(field, where, file))),
    },
    budget,
    accessGroups: namesOf(info.take('access_groups')),
    info: entry.givenInfo,
    lostControls: [...lostControls, ...(safety?.lostControls ?? [])],
  };
}

/** Returns a copy of a wildcard deployment for one name that it matches. */
export function narrowed(deployment: Deployment, name: string, captures: readonly string[]): Deployment {
  return { ...deployment, name, model: new ModelPattern(deployment.model).fill(captures) };
}

export interface Entry {
  /** The entry's location, such as `model_list[3] (gpt-4o)`. */
  readonly where: string;
  readonly own: Section;
  readonly params: Section;
  readonly info: Section;
  /** The entry's `model_info` with its original spelling, because the operator chooses its fields. */
  readonly givenInfo: Mapping;
}

function share(key: string, { params, own, info }: Entry): number | undefined {
  const [first, second, third] = [params, own, info].map((section) => section.number(key));
  return first ?? second ?? third;
}

function readMode(info: Section, { model, vendor, prefix }: Upstream): string {
  const guess = guessMode(model);
  const mode = info.string('mode')?.toLowerCase() ?? (prefix.startsWith('text-completion') ? 'completion' : guess);
  const isNative = ['anthropic', 'gemini', 'vertex', 'bedrock'].includes(vendor.type);
  if (UNSERVED_MODES.test(mode)) throw new Skip(`Sluice has no route for the mode ${mode}`);
  if (isNative && OPENAI_ONLY_MODES.test(mode))
    throw new Skip(`Sluice serves the mode ${mode} only from providers with OpenAI's API`);
  return mode;
}

type Field = [name: string, value: Value | undefined];

/** Returns the fields that are sent to the provider: the unread keys of `litellm_params`, and its `extra_body`. */
function requestFields({ params, where }: Entry, { notices }: LitellmFile): [params: Field[], extra: Field[]] {
  const extra = params.take('extra_body') ?? {};
  if (!isMapping(extra)) throw new Skip('its extra_body is not a mapping');
  const fields: Field[] = [];
  for (const [key, value] of params.unread) {
    const reason =
      reasonFor(DEPLOYMENT_REASONS, key) ??
      (CLIENT_ONLY_FIELD.test(key) ? 'that field can be set only by the client' : undefined);
    if (reason === undefined && CREDENTIAL.test(key) && !REQUEST_FIELD.test(key))
      throw new Skip(`Sluice cannot sign in with its ${key}. See docs/litellm.md`);
    if (reason === undefined && !CONNECTION.test(key))
      fields.push([REQUEST_FIELD.test(key) ? key : params.spelling(key), value]);
    else if (isOn(value) || reason === undefined)
      notices.notApplied(`${where}.${key}`, reason ?? 'this provider has no use for it here');
  }
  for (const [key] of fields.filter(([name]) => !REQUEST_FIELD.test(name) && !safetyFieldNamed(name)))
    notices.add(`${where}.${key}`, 'not a setting that Sluice knows, so it is sent to the provider, as in LiteLLM');
  return [fields, Object.entries(extra)];
}

function isTopLevel(field: string, where: string, { notices }: LitellmFile): boolean {
  if (/^[\w-]+$/.test(field) && !CLIENT_ONLY_FIELD.test(field)) return true;
  notices.notApplied(`${where}.additional_drop_params: ${field}`, 'only optional top-level fields can be dropped');
  return false;
}
