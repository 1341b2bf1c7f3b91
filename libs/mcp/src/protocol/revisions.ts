/** The revision that has no sessions. Each request carries what `initialize` used to. */
export const STATELESS = '2026-07-28';
/** The session-based revisions, newest first. */
export const SESSION_BASED: readonly string[] = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];
export const NEWEST_SESSION_BASED = SESSION_BASED[0] as string;

const PREFIX = 'io.modelcontextprotocol/';

/** The members of `_meta` that the stateless revision defines. */
export const META = {
  version: `${PREFIX}protocolVersion`,
  capabilities: `${PREFIX}clientCapabilities`,
  clientInfo: `${PREFIX}clientInfo`,
  logLevel: `${PREFIX}logLevel`,
  serverInfo: `${PREFIX}serverInfo`,
  subscriptionId: `${PREFIX}subscriptionId`,
} as const;

export const GATEWAY_INFO = { name: 'sluice', title: 'Sluice', version: '1' };

/** The `_meta` of a stateless request that the gateway sends for itself. */
export const GATEWAY_META = { [META.version]: STATELESS, [META.capabilities]: {}, [META.clientInfo]: GATEWAY_INFO };

export const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'];

/** The methods that act on one named thing, with the parameter that names it. Only these are metered. */
export const NAMED_BY: ReadonlyMap<string, string> = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
]);

/** The methods that list, with the member of the result that holds the list. */
export const LISTED_IN: ReadonlyMap<string, string> = new Map([
  ['tools/list', 'tools'],
  ['prompts/list', 'prompts'],
  ['resources/list', 'resources'],
  ['resources/templates/list', 'resourceTemplates'],
]);

/** The notification that each flag of a `subscriptions/listen` filter asks for. */
export const LIST_CHANGES: Readonly<Record<string, string>> = {
  toolsListChanged: 'notifications/tools/list_changed',
  promptsListChanged: 'notifications/prompts/list_changed',
  resourcesListChanged: 'notifications/resources/list_changed',
};

/** What a listening stream should be told of. */
export interface Filter {
  readonly toolsListChanged?: boolean;
  readonly promptsListChanged?: boolean;
  readonly resourcesListChanged?: boolean;
  readonly resourceSubscriptions?: readonly string[];
}
