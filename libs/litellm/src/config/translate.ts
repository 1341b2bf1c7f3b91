import { ConfigError, likelyMeant, type ConfigText, type Environment, type ListedDeployment } from '@sluice/config';
import { SECTION } from '../names';
import { readFile, type LitellmFile } from './input/read-file';
import { isOn, type Section } from './input/section';
import { unlessEmpty, unresolved, type Mapping } from './input/values';
import { readMcpServers } from './mcp/servers';
import type { Deployment } from './model-list/deployment';
import { readModelList, type ModelList } from './model-list/model-list';
import { withReadableNames } from './model-list/provider-names';
import { SETTING_REASONS, VARIABLE_REASONS, reasonFor } from './reasons';
import { Fallbacks } from './routing/fallbacks';
import { Groups, type Group } from './routing/groups';
import { Routing } from './routing/routing';
import { BudgetSettings } from './settings/budgets';
import { Caching } from './settings/caching';
import { checkControls, type LostControl } from './settings/controls';
import { Exports } from './settings/exports';
import { requestSettings, serverSettings } from './settings/general';
import { databaseUrl, redisUrl } from './settings/stores';
import { checkStoredModels, storedDefaults, storesModels } from './stored-models';

export interface Translation {
  /** The config in Sluice's format, with references to variables where LiteLLM's file had them. */
  readonly document: Mapping;
  readonly file: LitellmFile;
  readonly listed: readonly ListedDeployment[];
}

/** Settings that are known but not applied. They can be suggested for a misspelt name. */
const ALSO_KNOWN = ['drop_params', 'retry_policy'];

/** Returns `undefined` for a file that is not LiteLLM's. Throws a `ConfigError` for one that must not be served. */
export function translate(
  source: ConfigText,
  environment: Environment,
  keepsUnset: boolean,
  renamesProviders = false,
): Translation | undefined {
  const file = readFile(source, environment, keepsUnset);
  if (file === undefined) return undefined;
  try {
    const list = readModelList(file);
    const deployments = renamesProviders ? withReadableNames(list.deployments, file) : list.deployments;
    return { document: toDocument(file, { ...list, deployments }), file, listed: list.listed };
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
    const replacement = groups.find(name)?.name ?? name;
    if (replacement !== name && isRestricted)
      lost.push([name, `${name} is skipped, and "${replacement}" would serve it without its restriction`]);
    if (replacement !== name)
      file.notices.add(name, `it has no deployment left, so its requests go to "${replacement}"`);
  }
  const fallbacks = new Fallbacks(groups, file);
  const routing = new Routing(file);
  const caching = new Caching(file, groups);
  const models = groups.all.map((group) => [
    group.name,
    { ...names(group), ...routing.of(group), ...fallbacks.of(group), cache: caching.of(group) },
  ]);
  const exported = new Exports(file);
  const settings = {
    ...serverSettings(file, lost),
    database_url: databaseUrl(file),
    redis_url: redisUrl(file, caching.params),
    ...routing.settings(),
    ...caching.settings,
    ...exported.read(),
    discover_providers: deployments.length === 0 ? false : undefined,
  };
  const storageProblems = checkStoredModels(file, deployments.length > 0);
  const forRequests = requestSettings(file);
  const budgets = new BudgetSettings(file, deployments, lost).read();
  const controls = checkControls(file, [...lost, ...fallbacks.lostControls]);
  const mcpServers = readMcpServers(file);
  const document = {
    settings,
    providers: Object.fromEntries(deployments.map(({ connection }) => [connection.name, connection.fields])),
    models: Object.fromEntries(models) as Mapping,
    mcp_servers: mcpServers,
    ...budgets.sections,
    [SECTION]: {
      ...forRequests,
      customer_budget_id: budgets.customerBudgetId,
      ignored_guardrails: unlessEmpty(controls.ignoredGuardrails),
      stored_defaults: storedDefaults(file),
      deployments: deployments.map(described),
    },
  };
  for (const section of [file.top, file.general, file.litellm, file.router, caching.params, ...exported.sections])
    warnOfUnread(section, file);
  warnOfVariables(file);
  const none = file.top.peek('model_list') ? 'none of its deployments can be served' : 'it has no model_list';
  const isUseless = deployments.length === 0 && mcpServers === undefined && !storesModels(file);
  const problems = [...controls.problems, ...storageProblems, ...(isUseless ? [`${none}.`] : [])];
  if (problems.length > 0) throw new ConfigError(problems);
  return document;
}

function names({ aliases, unlisted, origins, deployments }: Group): Mapping {
  const groups = new Set([...deployments.flatMap(({ accessGroups }) => accessGroups), ...origins]);
  return { aliases: unlessEmpty(aliases), unlisted: unlessEmpty(unlisted), groups: unlessEmpty([...groups]) };
}

/** Returns the facts about a deployment that LiteLLM's routes and headers show, and that its target does not hold. */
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

function warnOfUnread(section: Section, { notices }: LitellmFile): void {
  for (const [key, value] of section.unread) {
    const reason = reasonFor(SETTING_REASONS, key);
    // Keys that start with `x-` only hold YAML anchors.
    if (key.startsWith('x-') || (reason !== undefined && !isOn(value) && value !== 0)) continue;
    const hint = likelyMeant(key, [...section.known, ...ALSO_KNOWN]);
    notices.notApplied(section.at(key), reason ?? `Sluice does not know it${hint ? `. The nearest is "${hint}"` : ''}`);
  }
}

function warnOfVariables({ variables, notices }: LitellmFile): void {
  for (const [name, value] of Object.entries(variables.environment)) {
    const reason = reasonFor(VARIABLE_REASONS, name);
    if (reason !== undefined && isOn(value) && !(name === 'NUM_WORKERS' && value === '1'))
      notices.notApplied(name, reason);
    else if (/^litellm_master_key$/i.test(name) && name !== name.toUpperCase())
      notices.notApplied(name, 'it is not the same variable as LITELLM_MASTER_KEY');
  }
}
