import { ACKNOWLEDGE } from '../../names';
import type { LitellmFile } from '../input/read-file';
import { SETTING_REASONS, reasonFor } from '../reasons';
import { EXPORT_CALLBACK } from './exports';
import { Section, isOn } from '../input/section';
import { isMapping, listOf, namesOf, textOf, type Mapping, type Value } from '../input/values';

/** LiteLLM's security controls that Sluice does not have. */
const CONTROLS = {
  top: ['policies', 'policy_attachments'],
  general: [
    ...['custom_auth', 'custom_key_generate', 'custom_key_update', 'enable_jwt_auth', 'enable_oauth2_auth'],
    ...['enable_oauth2_proxy_auth', 'allowed_ips', 'allowed_routes', 'admin_only_routes', 'role_permissions'],
    ...['enforce_rbac', 'enforce_user_param', 'enforced_params', 'reject_clientside_metadata_tags'],
    ...['service_account_settings', 'max_parallel_requests', 'fail_closed_budget_enforcement'],
  ],
  litellm: [
    ...['blocked_user_list', 'banned_keywords_list', 'post_call_rules', 'key_generation_settings'],
    ...['upperbound_key_generate_params', 'default_key_generate_params', 'pre_call_rules'],
    // Without `api_base`, prompts would go to the provider's default address.
    'api_base',
  ],
  router: ['enable_tag_filtering'],
} as const;

const GUARDING_CALLBACK =
  /presidio|hide_secrets|moderation|prompt_injection|blocked_user|banned_keywords|safety|guard|limiter|aporia|lakera/;

/** A setting that Sluice does not know counts as a control if it is named like one. */
const NAMED_LIKE_A_CONTROL =
  /(?:^|_)(?:allowed|allowlist|blocked|blocklist|banned|denied|enforced?|required?|restrict\w*|guardrail\w*|safety\w*|[rt]pm)(?:_|$)/;
const DEPLOYMENT_LIMIT = /^(?:[io]tpm|\w+_[rt]pm_limit)$/;

/** A restriction that Sluice would not enforce: the name that acknowledges it, and its location in the file. */
export type LostControl = readonly [name: string, where: string];

export interface Controls {
  readonly problems: readonly string[];
  /** The guardrails that the operator has agreed to do without. A request may still name them. */
  readonly ignoredGuardrails: readonly string[];
}

/**
 * Returns a problem for each lost security control that is not acknowledged. All other settings must have been read
 * first.
 */
export function checkControls(file: LitellmFile, others: readonly LostControl[]): Controls {
  const { notices } = file;
  const isAcknowledged = acknowledgedIn(file);
  const guardrails = readGuardrails(file);
  const known = [...settings(file), ...defaultModels(file), ...callbacks(file), ...guardrails.always];
  const found = [...known, ...unknownSettings(file), ...consoleSwitch(file), ...others];
  const problems: string[] = [];
  for (const [name, where] of found) {
    if (isAcknowledged(name)) notices.notApplied(where, `Sluice lacks this control, and ${ACKNOWLEDGE} accepts that`);
    else
      problems.push(
        `${where}: Sluice lacks this security control. To start without it, add ${name} to ${ACKNOWLEDGE}.`,
      );
  }
  for (const name of guardrails.named.filter((other) => !guardrails.always.has(other))) {
    const outcome = isAcknowledged(name) ? 'goes on unchecked' : 'is refused';
    notices.notApplied(
      `guardrails: ${name}`,
      `Sluice has guardrails of its own. A request that names this one ${outcome}`,
    );
  }
  return {
    problems,
    ignoredGuardrails: [...new Set([...guardrails.named, ...guardrails.always.keys()])].filter(isAcknowledged),
  };
}

/** Returns a test of whether the operator has agreed to do without a control. */
export function acknowledgedIn({ variables }: LitellmFile): (name: string) => boolean {
  const names = (textOf(variables.get(ACKNOWLEDGE)) ?? '').toLowerCase().split(/\s*,\s*/);
  return (name) => names.includes(name.toLowerCase());
}

/** Returns the limits on one deployment that Sluice does not have. */
export function lostByDeployment(
  { params, info, where }: { readonly params: Section; readonly info: Section; readonly where: string },
  { router }: LitellmFile,
): LostControl[] {
  const limits = params.unread.filter(([key]) => DEPLOYMENT_LIMIT.test(key) && textOf(params.take(key)) !== undefined);
  // With pre-call checks, LiteLLM refuses longer prompts, even those that the provider would accept.
  const capsPrompts = isOn(router.peek('enable_pre_call_checks')) && isOn(info.peek('max_input_tokens'));
  return [
    ...limits.map(([key]): LostControl => [key, `${where}.${key}`]),
    ...(capsPrompts ? [['max_input_tokens', `${where}.model_info.max_input_tokens`] as const] : []),
  ];
}

function unknownSettings({ top, general, litellm, router }: LitellmFile): LostControl[] {
  return [top, general, litellm, router].flatMap((section) =>
    section.unread
      .filter(([key]) => !key.startsWith('x-') && NAMED_LIKE_A_CONTROL.test(key) && !reasonFor(SETTING_REASONS, key))
      .filter(([key]) => isOn(section.take(key)))
      .map(([key]): LostControl => [key, section.at(key)]),
  );
}

/** Returns `DISABLE_ADMIN_UI` as a lost control, because Sluice's console cannot be turned off. */
function consoleSwitch({ variables }: LitellmFile): LostControl[] {
  return isOn(variables.get('DISABLE_ADMIN_UI')) ? [['DISABLE_ADMIN_UI', 'DISABLE_ADMIN_UI']] : [];
}

function settings(file: LitellmFile): LostControl[] {
  return (Object.keys(CONTROLS) as (keyof typeof CONTROLS)[]).flatMap((part) =>
    CONTROLS[part].flatMap((key): LostControl[] => {
      const value = file[part].take(key);
      // An empty allowlist is a restriction too, because it allows nothing.
      return isOn(value) || (key.startsWith('allowed_') && Array.isArray(value)) ? [[key, file[part].at(key)]] : [];
    }),
  );
}

/** Returns the default model lists as lost controls, because new users and teams would get every model. */
function defaultModels({ litellm }: LitellmFile): LostControl[] {
  return ['default_internal_user_params', 'default_team_params', 'default_user_params'].flatMap(
    (key): LostControl[] => {
      const value = litellm.peek(key);
      return isMapping(value) && isOn(value.models) ? [[key, `${litellm.at(key)}.models`]] : [];
    },
  );
}

function callbacks({ litellm, notices }: LitellmFile): LostControl[] {
  return ['callbacks', 'success_callback', 'failure_callback', 'service_callback'].flatMap((key) =>
    namesOf(litellm.take(key)).flatMap((name): LostControl[] => {
      const where = `${litellm.at(key)}: ${name}`;
      // A Python class under `callbacks` can refuse a request. Under the other keys it runs only afterwards.
      if (GUARDING_CALLBACK.test(name) || (key === 'callbacks' && name.includes('.'))) return [[name, where]];
      if (name.includes('.')) notices.notApplied(where, 'Sluice runs no Python');
      else if (name !== 'prometheus' && !EXPORT_CALLBACK.test(name))
        notices.notApplied(where, 'requests leave Sluice by its log, its traces, its export webhook and S3');
      return [];
    }),
  );
}

function readGuardrails({ top, litellm, router, notices }: LitellmFile): {
  named: string[];
  always: Map<string, string>;
} {
  const section = (value: Value | undefined): Section =>
    new Section('guardrails', isMapping(value) ? value : {}, notices);
  const declared = listOf(top.take('guardrails')).map((item, i) => {
    const entry = section(item);
    const params = section(entry.peek('litellm_params'));
    // A mode that is chosen by tag also enables the guardrail without the client asking for it.
    const isAlways =
      isOn(params.peek('default_on')) || isOn(entry.peek('default_on')) || isMapping(params.peek('mode'));
    return { name: textOf(entry.peek('guardrail_name')) ?? `guardrails[${i}]`, isAlways };
  });
  const older = listOf(litellm.take('guardrails'))
    .flatMap((item) => (isMapping(item) ? Object.entries(item) : []))
    .map(([name, params]) => ({ name, isAlways: isOn(section(params).peek('default_on')) }));
  const all = [...declared, ...older];
  const ofModels = [
    ...listOf(top.peek('model_list')).map((item): Mapping => section(section(item).peek('litellm_params')).all),
    section(router.peek('default_litellm_params')).all,
  ].flatMap((params) => namesOf(params.guardrails));
  const always = [...all.filter(({ isAlways }) => isAlways).map(({ name }) => name), ...ofModels];
  return { named: all.map(({ name }) => name), always: new Map(always.map((name) => [name, `guardrails: ${name}`])) };
}
