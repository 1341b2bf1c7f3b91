import { ConfigError, suggest, type ConfigSource, type Environment, type ListedDeployment } from '@sluice/config';
import { SECTION } from '../names';
import { Caching } from './caching';
import { checkControls, type LostControl } from './controls';
import type { Deployment } from './deployment';
import { Fallbacks } from './fallbacks';
import { requestSettings, serverSettings } from './general';
import { Groups, type Group } from './groups';
import { readModelList, type ModelList } from './model-list';
import { readFile, type LitellmFile } from './read-file';
import { SETTING_REASONS, VARIABLE_REASONS, reasonFor } from './reasons';
import { Routing } from './routing';
import { isOn, type Section } from './section';
import { databaseUrl, redisUrl } from './stores';
import { unlessEmpty, unresolved, type Mapping } from './values';

export interface Translation {
  /** A file of ours, with references where LiteLLM's had them. */
  readonly document: Mapping;
  readonly file: LitellmFile;
  readonly listed: readonly ListedDeployment[];
}

/** Names of settings that are known and not applied, for the hint beside a misspelt one. */
const ALSO_KNOWN = ['drop_params', 'retry_policy', 'store_model_in_db', 'max_budget'];

/** `undefined` for a file that is not LiteLLM's. Throws `ConfigError` for one that must not be served. */
export function translate(
  source: ConfigSource,
  environment: Environment,
  keepsUnset: boolean,
): Translation | undefined {
  const file = readFile(source, environment, keepsUnset);
  if (file === undefined) return undefined;
  try {
    const list = readModelList(file);
    return { document: toDocument(file, list), file, listed: list.listed };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const problems = error.problems.map((problem) => `${source.name}: ${problem}`);
    throw new ConfigError(problems, file.notices.lines);
  }
}

function toDocument(file: LitellmFile, { deployments, skipped }: ModelList): Mapping {
  const lost: LostControl[] = deployments.flatMap(({ lostControls }) => lostControls);
  const groups = new Groups(deployments, file);
  for (const { name, isRestricted } of skipped) {
    const heir = groups.find(name)?.name ?? name;
    if (heir !== name && isRestricted)
      lost.push([name, `${name} is skipped, and "${heir}" would serve it without its restriction`]);
    if (heir !== name) file.notices.add(name, `it has no deployment left, so its requests go to "${heir}"`);
  }
  const fallbacks = new Fallbacks(groups, file);
  const routing = new Routing(file);
  const caching = new Caching(file, groups);
  const models = groups.all.map((group) => [
    group.name,
    { ...names(group), ...routing.of(group), ...fallbacks.of(group), cache: caching.of(group) },
  ]);
  const settings = {
    ...serverSettings(file, lost),
    database_url: databaseUrl(file),
    redis_url: redisUrl(file, caching.params),
    ...routing.settings(),
    ...caching.settings,
  };
  const forRequests = requestSettings(file);
  const controls = checkControls(file, [...lost, ...fallbacks.lostControls]);
  const document = {
    settings,
    providers: Object.fromEntries(deployments.map(({ connection }) => [connection.name, connection.fields])),
    models: Object.fromEntries(models) as Mapping,
    [SECTION]: {
      ...forRequests,
      ignored_guardrails: unlessEmpty(controls.ignoredGuardrails),
      deployments: deployments.map(described),
    },
  };
  for (const section of [file.top, file.general, file.litellm, file.router, caching.params]) noteUnread(section, file);
  noteVariables(file);
  const none = file.top.peek('model_list') ? 'none of its deployments can be served' : 'it has no model_list';
  const problems = [...controls.problems, ...(deployments.length === 0 ? [`${none}.`] : [])];
  if (problems.length > 0) throw new ConfigError(problems);
  return document;
}

function names({ aliases, unlisted, origins, deployments }: Group): Mapping {
  const groups = new Set([...deployments.flatMap(({ accessGroups }) => accessGroups), ...origins]);
  return { aliases: unlessEmpty(aliases), unlisted: unlessEmpty(unlisted), groups: unlessEmpty([...groups]) };
}

/** What LiteLLM's routes and headers say of a deployment, beyond what its target does. */
function described({ id, name, spelling, prefix, mode, connection, model, shares, info }: Deployment): Mapping {
  return {
    id,
    model_name: name,
    provider: connection.name,
    target: model,
    params: { model: spelling, ...shares },
    info: { litellm_provider: prefix, mode, ...(unresolved(info) as Mapping) },
  };
}

function noteUnread(section: Section, { notices }: LitellmFile): void {
  for (const [key, value] of section.unread) {
    const reason = reasonFor(SETTING_REASONS, key);
    // These are only a place for anchors.
    if (key.startsWith('x-') || (reason !== undefined && !isOn(value) && value !== 0)) continue;
    const hint = /^Did you mean (.*)\?/.exec(suggest(key, [...section.known, ...ALSO_KNOWN]))?.[1];
    notices.notApplied(section.at(key), reason ?? `Sluice does not know it${hint ? `. The nearest is ${hint}` : ''}`);
  }
}

function noteVariables({ variables, notices }: LitellmFile): void {
  for (const [name, value] of Object.entries(variables.environment)) {
    const reason = reasonFor(VARIABLE_REASONS, name);
    if (reason !== undefined && isOn(value) && !(name === 'NUM_WORKERS' && value === '1'))
      notices.notApplied(name, reason);
    else if (/^litellm_master_key$/i.test(name) && name !== name.toUpperCase())
      notices.notApplied(name, 'it is not the same variable as LITELLM_MASTER_KEY');
  }
}
