function changesOf(kind: string, noun: string): [string, string][] {
  return Object.entries({ create: 'Created', update: 'Changed', delete: 'Deleted' }).map(([action, verb]) => [
    `${kind}.${action}`,
    `${verb} ${noun}`,
  ]);
}

/** The description of each action in the audit trail. */
export const ACTIONS: ReadonlyMap<string, string> = new Map([
  ['key.create', 'Created a key'],
  ['key.update', 'Changed a key'],
  ['key.rotate', 'Rotated a key'],
  ['key.revoke', 'Revoked a key'],
  ...changesOf('user', 'a user'),
  ...changesOf('team', 'a team'),
  ['member.create', 'Added a member'],
  ['member.update', 'Changed a member'],
  ['member.delete', 'Removed a member'],
  ...changesOf('customer', 'a customer'),
  ...changesOf('tag', 'a tag'),
  ...changesOf('provider', 'a provider budget'),
  ...changesOf('stored_provider', 'a stored provider'),
  ...changesOf('stored_model', 'a stored model'),
  ...changesOf('stored_mcp_server', 'a stored MCP server'),
  ['drain.create', 'Drained a target'],
  ['drain.delete', 'Undrained a target'],
  ['encryption.rotate', 'Rotated the encryption key'],
  ['organization.update', 'Changed the organization'],
  ['adjustment.create', 'Made an adjustment'],
  ['repricing.create', 'Repriced requests'],
  ['login.create', 'Approved a terminal login'],
  ['login.revoke', 'Ended a terminal login'],
  ['mcp_connection.create', 'Connected to an MCP server'],
  ['mcp_connection.delete', 'Disconnected from an MCP server'],
  ['cache.purge', 'Purged the cache'],
  ['learned_rules.forget', 'Forgot learned rules'],
  ['console.sign_in', 'Signed in'],
]);
