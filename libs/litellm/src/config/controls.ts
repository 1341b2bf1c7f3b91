import { ACKNOWLEDGE } from '../names';
import type { LitellmFile } from './read-file';
import { Section, isOn } from './section';
import { isMapping, listOf, namesOf, textOf, type Mapping, type Value } from './values';

/** Settings that keep somebody or something out, and that Sluice does not have. */
const CONTROLS = {
  top: ['policies', 'policy_attachments'],
  general: [
    ...['custom_auth', 'custom_key_generate', 'custom_key_update', 'enable_jwt_auth', 'enable_oauth2_auth'],
    ...['enable_oauth2_proxy_auth', 'allowed_ips', 'allowed_routes', 'admin_only_routes', 'role_permissions'],
    ...['enforce_rbac', 'enforce_user_param', 'enforced_params', 'reject_clientside_metadata_tags'],
    'service_account_settings',
  ],
  litellm: [
    ...['blocked_user_list', 'banned_keywords_list', 'post_call_rules', 'key_generation_settings'],
    ...['upperbound_key_generate_params', 'default_key_generate_params'],
  ],
  router: ['enable_tag_filtering'],
} as const;

const GUARDING_CALLBACK = /presidio|hide_secrets|moderation|prompt_injection|blocked_user|banned_keywords|safety/;

export interface Controls {
  readonly problems: readonly string[];
  /** The guardrails that the operator has agreed to do without, so a request may name them. */
  readonly ignoredGuardrails: readonly string[];
}

/** Each security control that would be lost is a problem, until it has been acknowledged by name. */
export function checkControls(file: LitellmFile): Controls {
  const { notices, variables } = file;
  const acknowledged = (textOf(variables.get(ACKNOWLEDGE)) ?? '').split(',').map((name) => name.trim().toLowerCase());
  const isAcknowledged = (name: string): boolean => acknowledged.includes(name.toLowerCase());
  const guardrails = readGuardrails(file);
  const found = new Map([...settings(file), ...defaultModels(file), ...callbacks(file), ...guardrails.always]);
  const problems: string[] = [];
  for (const [name, where] of found) {
    if (isAcknowledged(name)) notices.notApplied(where, `Sluice lacks this control, and ${ACKNOWLEDGE} accepts that`);
    else
      problems.push(
        `${where}: Sluice lacks this security control. To start without it, add ${name} to ${ACKNOWLEDGE}.`,
      );
  }
  for (const name of guardrails.named.filter((other) => !found.has(other))) {
    const fate = isAcknowledged(name) ? 'goes on unchecked' : 'is refused';
    notices.notApplied(
      `guardrails: ${name}`,
      `Sluice has guardrails of its own. A request that names this one ${fate}`,
    );
  }
  return {
    problems,
    ignoredGuardrails: [...new Set([...guardrails.named, ...guardrails.always.keys()])].filter(isAcknowledged),
  };
}

type Found = [name: string, where: string];

function settings(file: LitellmFile): Found[] {
  return (Object.keys(CONTROLS) as (keyof typeof CONTROLS)[]).flatMap((part) =>
    CONTROLS[part].flatMap((key): Found[] => {
      const value = file[part].take(key);
      // An empty list of what is allowed lets nothing in.
      return isOn(value) || (key.startsWith('allowed_') && Array.isArray(value)) ? [[key, file[part].at(key)]] : [];
    }),
  );
}

/** New users and teams would get every model. */
function defaultModels({ litellm }: LitellmFile): Found[] {
  return ['default_internal_user_params', 'default_team_params', 'default_user_params'].flatMap((key): Found[] => {
    const value = litellm.peek(key);
    return isMapping(value) && isOn(value.models) ? [[key, `${litellm.at(key)}.models`]] : [];
  });
}

function callbacks({ litellm, notices }: LitellmFile): Found[] {
  return ['callbacks', 'success_callback', 'failure_callback', 'service_callback'].flatMap((key) =>
    namesOf(litellm.take(key)).flatMap((name): Found[] => {
      const where = `${litellm.at(key)}: ${name}`;
      if (GUARDING_CALLBACK.test(name)) return [[name, where]];
      if (name.includes('.')) notices.notApplied(where, 'Sluice runs no Python, so any check in it is not made');
      else if (name === 'otel') notices.add(where, 'traces go where the OTEL_EXPORTER_OTLP_* variables say');
      else if (name !== 'prometheus')
        notices.notApplied(where, 'requests leave Sluice by its log, its traces and its export webhook');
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
    // A mode that is chosen by tag turns it on too, without the client's asking.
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
