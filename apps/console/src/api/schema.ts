// Written from docs/openapi.json by `npm run openapi`.

export interface paths {
  '/admin/v1/keys': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List keys
     * @description Needs at least the role `member`.
     */
    get: operations['listKeys'];
    put?: never;
    /**
     * Create a key
     * @description Needs a `writer`, which is any role but viewer.
     */
    post: operations['createKeys'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/keys/{id}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a key
     * @description Needs at least the role `member`.
     */
    get: operations['showKeys'];
    put?: never;
    post?: never;
    /**
     * Revoke a key
     * @description Needs a `writer`, which is any role but viewer.
     */
    delete: operations['revokeKeys'];
    options?: never;
    head?: never;
    /**
     * Change a key
     * @description Needs a `writer`, which is any role but viewer.
     */
    patch: operations['updateKeys'];
    trace?: never;
  };
  '/admin/v1/keys/{id}/policy': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show the policy of each account that applies to a key
     * @description Needs at least the role `member`.
     */
    get: operations['policyKeys'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/keys/{id}/rotate': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    /**
     * Give a key a new secret
     * @description Needs a `writer`, which is any role but viewer.
     */
    post: operations['rotateKeys'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/teams': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List teams
     * @description Needs at least the role `viewer`.
     */
    get: operations['listTeams'];
    put?: never;
    /**
     * Create a team
     * @description Needs at least the role `admin`.
     */
    post: operations['createTeams'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/teams/{name}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a team
     * @description Needs at least the role `viewer`.
     */
    get: operations['showTeams'];
    put?: never;
    post?: never;
    /**
     * Delete a team that has no keys left
     * @description Needs at least the role `admin`.
     */
    delete: operations['deleteTeams'];
    options?: never;
    head?: never;
    /**
     * Change a team
     * @description Needs at least the role `admin`.
     */
    patch: operations['updateTeams'];
    trace?: never;
  };
  '/admin/v1/users': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List users
     * @description Needs at least the role `member`.
     */
    get: operations['listUsers'];
    put?: never;
    /**
     * Create a user
     * @description Needs at least the role `admin`.
     */
    post: operations['createUsers'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/users/{id}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a user
     * @description Needs at least the role `member`.
     */
    get: operations['showUsers'];
    put?: never;
    post?: never;
    /**
     * Delete a user, and revoke the user's keys
     * @description Needs at least the role `admin`.
     */
    delete: operations['deleteUsers'];
    options?: never;
    head?: never;
    /**
     * Change a user
     * @description Needs at least the role `admin`.
     */
    patch: operations['updateUsers'];
    trace?: never;
  };
  '/admin/v1/teams/{name}/members': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List a team's members
     * @description Needs at least the role `viewer`.
     */
    get: operations['listMembers'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/teams/{name}/members/{user}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a user's membership of a team
     * @description Needs at least the role `member`.
     */
    get: operations['showMembers'];
    /**
     * Add a user to a team, or change the given fields of the membership
     * @description Needs at least the role `admin`.
     */
    put: operations['saveMembers'];
    post?: never;
    /**
     * Remove a user from a team, which stops the user's keys in that team
     * @description Needs at least the role `admin`.
     */
    delete: operations['deleteMembers'];
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/customers': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List the customers that have stored settings
     * @description Needs at least the role `viewer`.
     */
    get: operations['listCustomers'];
    put?: never;
    /**
     * Store settings for a customer
     * @description Needs at least the role `admin`.
     */
    post: operations['createCustomers'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/customers/{id}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a customer
     * @description Needs at least the role `viewer`.
     */
    get: operations['showCustomers'];
    put?: never;
    post?: never;
    /**
     * Delete a customer's settings, so that the defaults apply to it again
     * @description Needs at least the role `admin`.
     */
    delete: operations['deleteCustomers'];
    options?: never;
    head?: never;
    /**
     * Change a customer
     * @description Needs at least the role `admin`.
     */
    patch: operations['updateCustomers'];
    trace?: never;
  };
  '/admin/v1/organization': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show the organization's policy, and its defaults for users and customers
     * @description Needs at least the role `viewer`.
     */
    get: operations['showOrganization'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    /**
     * Change the organization, unless the config declares it
     * @description Needs at least the role `admin`.
     */
    patch: operations['updateOrganization'];
    trace?: never;
  };
  '/admin/v1/tags': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List the tags that have settings
     * @description Needs at least the role `viewer`.
     */
    get: operations['listTags'];
    put?: never;
    /**
     * Give a tag a budget, limits or a block
     * @description Needs at least the role `admin`.
     */
    post: operations['createTags'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/tags/{name}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a tag
     * @description Needs at least the role `viewer`.
     */
    get: operations['showTags'];
    put?: never;
    post?: never;
    /**
     * Delete a tag's settings
     * @description Needs at least the role `admin`.
     */
    delete: operations['deleteTags'];
    options?: never;
    head?: never;
    /**
     * Change a tag
     * @description Needs at least the role `admin`.
     */
    patch: operations['updateTags'];
    trace?: never;
  };
  '/admin/v1/provider-budgets': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List provider budgets
     * @description Needs at least the role `viewer`.
     */
    get: operations['listProviderBudgets'];
    put?: never;
    /**
     * Give a provider, or several together, a budget
     * @description Needs at least the role `admin`.
     */
    post: operations['createProviderBudgets'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/provider-budgets/{name}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a provider budget
     * @description Needs at least the role `viewer`.
     */
    get: operations['showProviderBudgets'];
    put?: never;
    post?: never;
    /**
     * Delete a provider budget
     * @description Needs at least the role `admin`.
     */
    delete: operations['deleteProviderBudgets'];
    options?: never;
    head?: never;
    /**
     * Change a provider budget
     * @description Needs at least the role `admin`.
     */
    patch: operations['updateProviderBudgets'];
    trace?: never;
  };
  '/admin/v1/usage': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Report usage and cost from the ledger
     * @description Needs at least the role `member`.
     */
    get: operations['reportUsage'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/usage/teams': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List the teams that reports can be filtered by, including deleted ones
     * @description Needs at least the role `viewer`.
     */
    get: operations['teamsUsage'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/usage/series': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show traffic, cost and latency over time
     * @description Needs at least the role `member`.
     */
    get: operations['seriesUsage'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/requests': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List requests, newest first
     * @description Needs at least the role `member`.
     */
    get: operations['listRequests'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/requests/{id}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a request with its attempts
     * @description Needs at least the role `member`.
     */
    get: operations['showRequests'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/requests/{id}/cost': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a request's cost breakdown
     * @description Needs at least the role `member`.
     */
    get: operations['costRequests'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/requests/{id}/content': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a request's prompt and response
     * @description Needs at least the role `team_admin`.
     */
    get: operations['contentRequests'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/refusals': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Count refused requests by account and reason
     * @description Needs at least the role `member`.
     */
    get: operations['reportRefusals'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/repricings': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List repricings, newest first and without dry runs
     * @description Needs at least the role `viewer`.
     */
    get: operations['listRepricings'];
    put?: never;
    /**
     * Apply the current prices to past requests
     * @description Needs at least the role `admin`.
     */
    post: operations['createRepricings'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/repricings/{id}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a repricing and its progress
     * @description Needs at least the role `viewer`.
     */
    get: operations['showRepricings'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/adjustments': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List adjustments, newest first
     * @description Needs at least the role `member`.
     */
    get: operations['listAdjustments'];
    put?: never;
    /**
     * Credit or charge an account
     * @description Needs at least the role `admin`.
     */
    post: operations['createAdjustments'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/audit': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List changes to accounts, newest first
     * @description Needs at least the role `viewer`.
     */
    get: operations['listAudit'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/budgets': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List the budgets of keys, users, teams, tags, providers and the organization, most used first. A member gets their own
     * @description Needs at least the role `member`.
     */
    get: operations['listBudgets'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/cache': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    post?: never;
    /**
     * Purge the response cache
     * @description Needs at least the role `team_admin`.
     */
    delete: operations['purgeCache'];
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/models': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List models, with their targets' prices and circuit breaker states
     * @description Needs at least the role `member`.
     */
    get: operations['listModels'];
    put?: never;
    /**
     * Store a model
     * @description Needs at least the role `admin`.
     */
    post: operations['createModels'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/models/{name}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a model. A slash in its name must be percent-encoded
     * @description Needs at least the role `member`.
     */
    get: operations['showModels'];
    put?: never;
    post?: never;
    /**
     * Delete a stored model
     * @description Needs at least the role `admin`.
     */
    delete: operations['deleteModels'];
    options?: never;
    head?: never;
    /**
     * Change a stored model
     * @description Needs at least the role `admin`.
     */
    patch: operations['updateModels'];
    trace?: never;
  };
  '/admin/v1/models/{name}/test': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    /**
     * Send a tiny request to each of a model's targets
     * @description Needs a `writer`, which is any role but viewer.
     */
    post: operations['testModels'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/target-errors': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List each target's recent error rate and last error
     * @description Needs at least the role `member`.
     */
    get: operations['listTargetErrors'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/providers': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List providers, from the config and the database
     * @description Needs at least the role `admin`.
     */
    get: operations['listProviders'];
    put?: never;
    /**
     * Store a provider
     * @description Needs at least the role `admin`.
     */
    post: operations['createProviders'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/providers/{name}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show a provider
     * @description Needs at least the role `admin`.
     */
    get: operations['showProviders'];
    put?: never;
    post?: never;
    /**
     * Delete a stored provider
     * @description Needs at least the role `admin`.
     */
    delete: operations['deleteProviders'];
    options?: never;
    head?: never;
    /**
     * Change a stored provider
     * @description Needs at least the role `admin`.
     */
    patch: operations['updateProviders'];
    trace?: never;
  };
  '/admin/v1/provider-types': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List the types of provider
     * @description Needs at least the role `admin`.
     */
    get: operations['typesProviders'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/provider-tests': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    /**
     * Test a provider, which need not be saved, and list its models
     * @description Needs at least the role `admin`.
     */
    post: operations['testProviders'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/mcp-servers': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List MCP servers. Members and a team's roles see those that they or their teams are granted
     * @description Needs at least the role `member`.
     */
    get: operations['listMcpServers'];
    put?: never;
    /**
     * Store an MCP server
     * @description Needs at least the role `admin`.
     */
    post: operations['createMcpServers'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/mcp-servers/{name}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show an MCP server
     * @description Needs at least the role `member`.
     */
    get: operations['showMcpServers'];
    put?: never;
    post?: never;
    /**
     * Delete a stored MCP server
     * @description Needs at least the role `admin`.
     */
    delete: operations['deleteMcpServers'];
    options?: never;
    head?: never;
    /**
     * Change a stored MCP server
     * @description Needs at least the role `admin`.
     */
    patch: operations['updateMcpServers'];
    trace?: never;
  };
  '/admin/v1/mcp-server-tests': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    /**
     * Test an MCP server, which need not be saved, and list its tools
     * @description Needs at least the role `admin`.
     */
    post: operations['testMcpServers'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/drains': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List the drained targets
     * @description Needs at least the role `admin`.
     */
    get: operations['listDrains'];
    put?: never;
    /**
     * Stop sending new requests to a target, or to all of a provider's targets
     * @description Needs at least the role `admin`.
     */
    post: operations['createDrains'];
    /**
     * Put a drained target back into rotation
     * @description Needs at least the role `admin`.
     */
    delete: operations['deleteDrains'];
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/catalog/versions': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List the versions of the stored catalog, newest first, each with its changes
     * @description Needs at least the role `admin`.
     */
    get: operations['versionsCatalog'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/catalog/rollbacks': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    /**
     * Return the stored catalog to an earlier version
     * @description Needs at least the role `admin`.
     */
    post: operations['rollBackCatalog'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/catalog/export': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Export the stored catalog as a config file, without its credentials
     * @description Needs at least the role `admin`.
     */
    get: operations['exportCatalog'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/encryption': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show which keys the stored credentials are encrypted with
     * @description Needs at least the role `admin`.
     */
    get: operations['showEncryption'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/encryption/rotate': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    /**
     * Encrypt every stored credential again, with the current key
     * @description Needs at least the role `admin`.
     */
    post: operations['rotateEncryption'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/learned-rules': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List the rules that this replica has learned from providers' refusals
     * @description Needs at least the role `admin`.
     */
    get: operations['listLearnedRules'];
    put?: never;
    post?: never;
    /**
     * Forget the rules that this replica has learned
     * @description Needs at least the role `admin`.
     */
    delete: operations['forgetLearnedRules'];
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/openapi.json': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Get this OpenAPI document
     * @description Needs at least the role `viewer`.
     */
    get: operations['documentOpenApi'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/sign-in': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List the available sign-in methods
     * @description Is `open` to all.
     */
    get: operations['optionsSignIn'];
    put?: never;
    /**
     * Sign in with the master key
     * @description Is `open` to all.
     */
    post: operations['createSignIn'];
    /**
     * Sign out
     * @description Is `open` to all.
     */
    delete: operations['deleteSignIn'];
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/sign-in/oidc': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Redirect a browser to the identity provider
     * @description Is `open` to all.
     */
    get: operations['startOidc'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/sign-in/oidc/callback': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Handle the identity provider's callback
     * @description Is `open` to all.
     */
    get: operations['finishOidc'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/me': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show the current principal
     * @description Needs at least the role `member`.
     */
    get: operations['showMe'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    /**
     * Switch the session to another of its roles
     * @description Needs at least the role `member`.
     */
    patch: operations['updateMe'];
    trace?: never;
  };
  '/admin/v1/logins': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List a user's logins from terminals
     * @description Needs at least the role `member`.
     */
    get: operations['listLogins'];
    put?: never;
    /**
     * Approve a login from a terminal, as the person who has signed in
     * @description Needs at least the role `member`.
     */
    post: operations['createLogins'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/logins/{id}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    post?: never;
    /**
     * Revoke a login and its tokens
     * @description Needs at least the role `member`.
     */
    delete: operations['revokeLogins'];
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/terminal/login': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    /**
     * Exchange the code of an approved login for its secret
     * @description Is `open` to all.
     */
    post: operations['loginTerminal'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/terminal/token': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    /**
     * Exchange a login's secret for a short-lived token
     * @description Is `open` to all.
     */
    post: operations['tokenTerminal'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/terminal/logout': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    /**
     * End the login that has this secret, if there is one
     * @description Is `open` to all.
     */
    post: operations['logoutTerminal'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/playground': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    /**
     * Call a model as the current principal, and stream the response in the Chat Completions format
     * @description Needs a `writer`, which is any role but viewer.
     */
    post: operations['callPlayground'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/mcp-connections': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List users' connections to MCP servers
     * @description Needs at least the role `admin`.
     */
    get: operations['listMcpConnections'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/mcp-connections/mine': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List the MCP servers that the person who has signed in can connect to
     * @description Needs at least the role `member`.
     */
    get: operations['mineMcpConnections'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/mcp-connections/{server}/start': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    /**
     * Begin to connect the person who has signed in to an MCP server
     * @description Needs at least the role `member`.
     */
    post: operations['startMcpConnections'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/mcp-connections/{server}/finish': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    /**
     * Finish a connection with the authorization server's response
     * @description Needs at least the role `member`.
     */
    post: operations['finishMcpConnections'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
  '/admin/v1/mcp-connections/{server}/users/{user}': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    get?: never;
    put?: never;
    post?: never;
    /**
     * Disconnect a user from an MCP server
     * @description Needs at least the role `member`.
     */
    delete: operations['disconnectMcpConnections'];
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
}
export type webhooks = Record<string, never>;
export interface components {
  schemas: {
    KeyStop: {
      /**
       * @description The kind of account that stops the key.
       * @enum {string}
       */
      kind: 'key' | 'user' | 'member' | 'team' | 'organization';
      /**
       * @description `missing` is a team or a membership that no longer exists, and `denied` is an entry in `denied_keys`.
       * @enum {string}
       */
      reason: 'blocked' | 'over_budget' | 'missing' | 'denied';
    };
    InheritedParts: {
      /** @description The kinds of the key's other accounts that restrict models. */
      models: ('key' | 'user' | 'member' | 'team' | 'organization')[];
      /** @description The kinds of those that have a rate or concurrency limit. */
      limits: ('key' | 'user' | 'member' | 'team' | 'organization')[];
      /** @description The kinds of those that have a budget. */
      budgets: ('key' | 'user' | 'member' | 'team' | 'organization')[];
    };
    IncreaseView: {
      usd: number;
      expires_at: string;
    };
    BudgetView: {
      /** @description The model that the budget is for. Absent if it is for all models. */
      model?: string;
      /** @description Present if the budget is a default of the team or the organization, and not the account's own. */
      is_default?: boolean;
      /** @description The spend in the current period, according to the ledger, with repricings and adjustments. */
      spent_usd: number;
      /** @description Present while the ledger is storing a backlog of requests, which `spent_usd` leaves out. */
      spent_incomplete?: boolean;
      resets_at: string | null;
      /** @description The amount, without any temporary increase. */
      usd: number;
      /** @enum {string} */
      period: 'day' | 'week' | 'month' | 'total';
      alerts: number[];
      /** @description A temporary increase. Absent if there is none, or if it has expired. */
      increase?: components['schemas']['IncreaseView'];
    };
    KeyView: {
      /** @description The key's id. A key from the config uses its name as its id. */
      id: string;
      name: string;
      /** @description The last characters of the key's secret. */
      hint: string | null;
      /**
       * @description The key's own state. An active key may still be stopped: see `stopped_by`.
       * @enum {string}
       */
      status: 'blocked' | 'active' | 'expired' | 'revoked';
      /** @description Why the key's requests are refused, apart from its expiry and revocation. */
      stopped_by: components['schemas']['KeyStop'] | null;
      inherits: components['schemas']['InheritedParts'];
      /** @description The last day in UTC, such as `2027-01-31`, on which the ledger has a request of the key. */
      last_used_on: string | null;
      team: string | null;
      /** @description The id of the user whom the key belongs to. */
      user: string | null;
      /** @enum {string|null} */
      role: 'admin' | 'viewer' | 'team_admin' | null;
      raw_providers: string[];
      expires_at: string | null;
      revoked_at: string | null;
      /** @description When the secret that the last rotation replaced stops working. */
      previous_key_expires_at: string | null;
      /** @description When each old secret that still works expires, starting with the latest rotation. There are at most 5. */
      old_keys_expire_at: string[];
      /**
       * @description An account from the config cannot be changed through the admin API.
       * @enum {string}
       */
      source: 'api' | 'config';
      /** @description Rises with every change, and can be given as `if_version`. It is 0 if nothing is stored yet, and null in the config. */
      version: number | null;
      models: string[] | null;
      /** @description Patterns of MCP tools. Null neither grants nor limits any. */
      tools: string[] | null;
      /** @description Present if no admin set `tools`, which then only limits what other accounts grant. */
      tools_only_limit?: boolean;
      budget: components['schemas']['BudgetView'] | null;
      /** @description The further budgets, each for another period or for one model. */
      budgets: components['schemas']['BudgetView'][];
      blocked: boolean;
      guardrails: string[];
      metadata: {
        [key: string]: unknown;
      };
      created_at: string | null;
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
    };
    KeyPage: {
      data: components['schemas']['KeyView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    BudgetIncrease: {
      /** @description The amount that is added to the budget in every period until the increase expires. */
      usd: number;
      /** @description When the increase ends: a date, which means midnight UTC, or a time with its zone. */
      expires_at: string;
    };
    BudgetInput: {
      usd: number;
      /**
       * @description Periods follow the calendar in UTC. A week starts on Monday.
       * @enum {string}
       */
      period: 'day' | 'week' | 'month' | 'total';
      /** @description The percentages at which to raise an alert. The default is 80. */
      alerts?: number[];
      /** @description A temporary increase. */
      increase?: components['schemas']['BudgetIncrease'] | null;
    };
    ExtraBudgetInput: {
      usd: number;
      /**
       * @description Periods follow the calendar in UTC. A week starts on Monday.
       * @enum {string}
       */
      period: 'day' | 'week' | 'month' | 'total';
      /** @description The percentages at which to raise an alert. The default is 80. */
      alerts?: number[];
      /** @description A temporary increase. */
      increase?: components['schemas']['BudgetIncrease'] | null;
      /** @description The model, pattern or group that the budget is for. Without it, the budget is for all models. */
      model?: string | null;
    };
    NewKey: {
      /** @description A display name, which need not be unique. */
      name: string;
      /** @description If true, a key that would get a warning is refused instead. */
      if_usable?: boolean;
      /** @description The name of an existing team. */
      team?: string | null;
      /** @description The id of the user whom the key belongs to. With a team, the user must be one of its members. */
      user?: string | null;
      /**
       * @description The key's role in the admin API. Only an admin can assign a role.
       * @enum {string|null}
       */
      role?: 'admin' | 'viewer' | 'team_admin' | null;
      /** @description The providers whose raw routes the key may call. Only an admin can set this field. */
      raw_providers?: string[] | null;
      /** @description When the key expires: a date, which means midnight UTC, or a time with its zone. */
      expires_at?: string | null;
      /** @description Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
      models?: string[] | null;
      /** @description Patterns of MCP tools, such as `github/*`. An admin's list grants and limits, anyone else's only limits, and null does neither. */
      tools?: string[] | null;
      /** @description Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
      guardrails?: string[] | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one model. An update replaces the whole list. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
    };
    KeyWithSecret: {
      /** @description The key's id. A key from the config uses its name as its id. */
      id: string;
      name: string;
      /** @description The last characters of the key's secret. */
      hint: string | null;
      /**
       * @description The key's own state. An active key may still be stopped: see `stopped_by`.
       * @enum {string}
       */
      status: 'blocked' | 'active' | 'expired' | 'revoked';
      /** @description Why the key's requests are refused, apart from its expiry and revocation. */
      stopped_by: components['schemas']['KeyStop'] | null;
      inherits: components['schemas']['InheritedParts'];
      /** @description The last day in UTC, such as `2027-01-31`, on which the ledger has a request of the key. */
      last_used_on: string | null;
      team: string | null;
      /** @description The id of the user whom the key belongs to. */
      user: string | null;
      /** @enum {string|null} */
      role: 'admin' | 'viewer' | 'team_admin' | null;
      raw_providers: string[];
      expires_at: string | null;
      revoked_at: string | null;
      /** @description When the secret that the last rotation replaced stops working. */
      previous_key_expires_at: string | null;
      /** @description When each old secret that still works expires, starting with the latest rotation. There are at most 5. */
      old_keys_expire_at: string[];
      /**
       * @description An account from the config cannot be changed through the admin API.
       * @enum {string}
       */
      source: 'api' | 'config';
      /** @description Rises with every change, and can be given as `if_version`. It is 0 if nothing is stored yet, and null in the config. */
      version: number | null;
      models: string[] | null;
      /** @description Patterns of MCP tools. Null neither grants nor limits any. */
      tools: string[] | null;
      /** @description Present if no admin set `tools`, which then only limits what other accounts grant. */
      tools_only_limit?: boolean;
      budget: components['schemas']['BudgetView'] | null;
      /** @description The further budgets, each for another period or for one model. */
      budgets: components['schemas']['BudgetView'][];
      blocked: boolean;
      guardrails: string[];
      metadata: {
        [key: string]: unknown;
      };
      created_at: string | null;
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
      /** @description The secret, which is shown only in this response and is not stored. */
      key: string;
      /** @description The reasons why the key cannot work as it stands. */
      warnings: string[];
      /** @description A chat model that the key may call. Null if there is none, or if it may call only names that match a pattern. */
      example_model: string | null;
    };
    PolicyInEffect: {
      models: string[] | null;
      tools: string[] | null;
      /** @description Present if no admin set `tools`, which then only limits what other accounts grant. */
      tools_only_limit?: boolean;
      /** @description All the account's budgets, starting with its main one. */
      budgets: components['schemas']['BudgetView'][];
      guardrails: string[];
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
    };
    KeyAccountView: {
      /** @enum {string} */
      kind: 'key' | 'user' | 'member' | 'team' | 'organization';
      /** @description The id of the key, the user or the member's user, or the name of the team or the organization. */
      id: string;
      /** @description The policy in effect, including defaults. Null if the caller's role may not see this account. */
      policy: components['schemas']['PolicyInEffect'] | null;
    };
    KeyPolicyView: {
      /** @description The accounts that the key's requests are charged to. A request must be allowed by all of them. */
      accounts: components['schemas']['KeyAccountView'][];
    };
    KeyChange: {
      name?: string;
      /** @description If given, the change is refused unless this is still the key's `version`. */
      if_version?: number;
      /** @description If true, the change is refused if the key could not work afterwards. */
      if_usable?: boolean;
      /** @description The name of an existing team. */
      team?: string | null;
      /** @description The id of the user whom the key belongs to. With a team, the user must be one of its members. */
      user?: string | null;
      /**
       * @description The key's role in the admin API. Only an admin can assign a role.
       * @enum {string|null}
       */
      role?: 'admin' | 'viewer' | 'team_admin' | null;
      /** @description The providers whose raw routes the key may call. Only an admin can set this field. */
      raw_providers?: string[] | null;
      /** @description When the key expires: a date, which means midnight UTC, or a time with its zone. */
      expires_at?: string | null;
      /** @description Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
      models?: string[] | null;
      /** @description Patterns of MCP tools, such as `github/*`. An admin's list grants and limits, anyone else's only limits, and null does neither. */
      tools?: string[] | null;
      /** @description Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
      guardrails?: string[] | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one model. An update replaces the whole list. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
    };
    Rotation: {
      /**
       * @description How long the old secret keeps working, such as `1h` or `7d`. Older secrets keep their own grace periods. `0s` ends them all at once.
       * @default 24h
       */
      grace?: string;
    };
    DefaultBudgetView: {
      /** @description The amount, without any temporary increase. */
      usd: number;
      /** @enum {string} */
      period: 'day' | 'week' | 'month' | 'total';
      alerts: number[];
      /** @description A temporary increase. Absent if there is none, or if it has expired. */
      increase?: components['schemas']['IncreaseView'];
    };
    RateView: {
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
    };
    TeamView: {
      name: string;
      weight: number;
      log_content: boolean;
      history_days: number | null;
      member_budget: components['schemas']['DefaultBudgetView'] | null;
      member_limits: components['schemas']['RateView'];
      customer_budget: components['schemas']['DefaultBudgetView'] | null;
      customer_limits: components['schemas']['RateView'];
      /**
       * @description An account from the config cannot be changed through the admin API.
       * @enum {string}
       */
      source: 'api' | 'config';
      /** @description Rises with every change, and can be given as `if_version`. It is 0 if nothing is stored yet, and null in the config. */
      version: number | null;
      models: string[] | null;
      /** @description Patterns of MCP tools. Null neither grants nor limits any. */
      tools: string[] | null;
      /** @description Present if no admin set `tools`, which then only limits what other accounts grant. */
      tools_only_limit?: boolean;
      budget: components['schemas']['BudgetView'] | null;
      /** @description The further budgets, each for another period or for one model. */
      budgets: components['schemas']['BudgetView'][];
      blocked: boolean;
      guardrails: string[];
      metadata: {
        [key: string]: unknown;
      };
      created_at: string | null;
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
    };
    TeamPage: {
      data: components['schemas']['TeamView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    RateFields: {
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
    };
    NewTeam: {
      /** @description Up to 64 letters, digits, dots, dashes, underscores and at signs. A team cannot be renamed. */
      name: string;
      /** @description The team's share of a provider's quota while other teams are also waiting for it. The default is 1. */
      weight?: number | null;
      /** @description If true, the team's prompts and responses are stored. */
      log_content?: boolean | null;
      /** @description If set, the team's Responses history and conversations are kept in the database for this many days, not in memory. */
      history_days?: number | null;
      /** @description What each member may spend in this team, unless the membership has a `budget` of its own. */
      member_budget?: components['schemas']['BudgetInput'] | null;
      /** @description The limits of each member in this team. A limit on the membership replaces the same limit here. */
      member_limits?: components['schemas']['RateFields'] | null;
      /** @description The budget of each of this team's customers that gets none from its own record. */
      customer_budget?: components['schemas']['BudgetInput'] | null;
      /** @description The limits of each of this team's customers. A limit on the customer replaces the same limit here. */
      customer_limits?: components['schemas']['RateFields'] | null;
      /** @description Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
      models?: string[] | null;
      /** @description Patterns of MCP tools, such as `github/*`. An admin's list grants and limits, anyone else's only limits, and null does neither. */
      tools?: string[] | null;
      /** @description Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
      guardrails?: string[] | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one model. An update replaces the whole list. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
    };
    TeamChange: {
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
      /** @description If given, the change is refused unless this is still the team's `version`. */
      if_version?: number;
      /** @description The team's share of a provider's quota while other teams are also waiting for it. The default is 1. */
      weight?: number | null;
      /** @description If true, the team's prompts and responses are stored. */
      log_content?: boolean | null;
      /** @description If set, the team's Responses history and conversations are kept in the database for this many days, not in memory. */
      history_days?: number | null;
      /** @description What each member may spend in this team, unless the membership has a `budget` of its own. */
      member_budget?: components['schemas']['BudgetInput'] | null;
      /** @description The limits of each member in this team. A limit on the membership replaces the same limit here. */
      member_limits?: components['schemas']['RateFields'] | null;
      /** @description The budget of each of this team's customers that gets none from its own record. */
      customer_budget?: components['schemas']['BudgetInput'] | null;
      /** @description The limits of each of this team's customers. A limit on the customer replaces the same limit here. */
      customer_limits?: components['schemas']['RateFields'] | null;
      /** @description Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
      models?: string[] | null;
      /** @description Patterns of MCP tools, such as `github/*`. An admin's list grants and limits, anyone else's only limits, and null does neither. */
      tools?: string[] | null;
      /** @description Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
      guardrails?: string[] | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one model. An update replaces the whole list. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
    };
    UserView: {
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
      id: string;
      email: string | null;
      name: string | null;
      /**
       * @description `deactivated` means that the identity provider has deactivated the user.
       * @enum {string}
       */
      status: 'blocked' | 'deactivated' | 'deleted' | 'active';
      teams: string[];
      personal_models: string[] | null;
      /**
       * @description An account from the config cannot be changed through the admin API.
       * @enum {string}
       */
      source: 'api' | 'config';
      /** @description Rises with every change, and can be given as `if_version`. It is 0 if nothing is stored yet, and null in the config. */
      version: number | null;
      models: string[] | null;
      /** @description Patterns of MCP tools. Null neither grants nor limits any. */
      tools: string[] | null;
      /** @description Present if no admin set `tools`, which then only limits what other accounts grant. */
      tools_only_limit?: boolean;
      budget: components['schemas']['BudgetView'] | null;
      /** @description The further budgets, each for another period or for one model. */
      budgets: components['schemas']['BudgetView'][];
      blocked: boolean;
      guardrails: string[];
      metadata: {
        [key: string]: unknown;
      };
      created_at: string | null;
    };
    UserPage: {
      data: components['schemas']['UserView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    UserFields: {
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
      /** @description The address is stored in lower case, and no two users can have the same one. A new user needs it or a `name`. */
      email?: string | null;
      name?: string | null;
      /** @description The models that the user may use outside any team, within `models`. Null adds no restriction. */
      personal_models?: string[] | null;
      /** @description The names of all the user's teams. An update replaces the whole list. */
      teams?: string[] | null;
      /** @description Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
      models?: string[] | null;
      /** @description Patterns of MCP tools, such as `github/*`. An admin's list grants and limits, anyone else's only limits, and null does neither. */
      tools?: string[] | null;
      /** @description Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
      guardrails?: string[] | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one model. An update replaces the whole list. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
    };
    UserChange: {
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
      /** @description The address is stored in lower case, and no two users can have the same one. A new user needs it or a `name`. */
      email?: string | null;
      name?: string | null;
      /** @description The models that the user may use outside any team, within `models`. Null adds no restriction. */
      personal_models?: string[] | null;
      /** @description The names of all the user's teams. An update replaces the whole list. */
      teams?: string[] | null;
      /** @description Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
      models?: string[] | null;
      /** @description Patterns of MCP tools, such as `github/*`. An admin's list grants and limits, anyone else's only limits, and null does neither. */
      tools?: string[] | null;
      /** @description Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
      guardrails?: string[] | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one model. An update replaces the whole list. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
      /** @description If given, the change is refused unless this is still the user's `version`. */
      if_version?: number;
    };
    MemberView: {
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
      /** @description The user's id. */
      user: string;
      email: string | null;
      name: string | null;
      team: string;
      /**
       * @description What added the user to the team: the admin API, single sign-on or SCIM.
       * @enum {string}
       */
      added_by: 'api' | 'sso' | 'scim';
      /**
       * @description An account from the config cannot be changed through the admin API.
       * @enum {string}
       */
      source: 'api' | 'config';
      /** @description Rises with every change, and can be given as `if_version`. It is 0 if nothing is stored yet, and null in the config. */
      version: number | null;
      models: string[] | null;
      /** @description Patterns of MCP tools. Null neither grants nor limits any. */
      tools: string[] | null;
      /** @description Present if no admin set `tools`, which then only limits what other accounts grant. */
      tools_only_limit?: boolean;
      budget: components['schemas']['BudgetView'] | null;
      /** @description The further budgets, each for another period or for one model. */
      budgets: components['schemas']['BudgetView'][];
      blocked: boolean;
      guardrails: string[];
      metadata: {
        [key: string]: unknown;
      };
      created_at: string | null;
    };
    MemberPage: {
      data: components['schemas']['MemberView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    MemberChange: {
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
      /** @description If given, the change is refused unless this is still the membership's `version`. With 0, the user must not be a member yet. */
      if_version?: number;
      /** @description Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
      models?: string[] | null;
      /** @description Patterns of MCP tools, such as `github/*`. An admin's list grants and limits, anyone else's only limits, and null does neither. */
      tools?: string[] | null;
      /** @description Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
      guardrails?: string[] | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one model. An update replaces the whole list. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
    };
    CustomerView: {
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
      id: string;
      name: string | null;
      team: string | null;
      shared: boolean;
      /**
       * @description An account from the config cannot be changed through the admin API.
       * @enum {string}
       */
      source: 'api' | 'config';
      /** @description Rises with every change, and can be given as `if_version`. It is 0 if nothing is stored yet, and null in the config. */
      version: number | null;
      models: string[] | null;
      /** @description Patterns of MCP tools. Null neither grants nor limits any. */
      tools: string[] | null;
      /** @description Present if no admin set `tools`, which then only limits what other accounts grant. */
      tools_only_limit?: boolean;
      budget: components['schemas']['BudgetView'] | null;
      /** @description The further budgets, each for another period or for one model. */
      budgets: components['schemas']['BudgetView'][];
      blocked: boolean;
      guardrails: string[];
      metadata: {
        [key: string]: unknown;
      };
      created_at: string | null;
    };
    CustomerPage: {
      data: components['schemas']['CustomerView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    NewCustomer: {
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
      /** @description The end-user id, exactly as requests carry it. */
      id: string;
      /** @description The team whose customer this is. Without a team, the settings apply in each team separately. */
      team?: string | null;
      /** @description A display name. */
      name?: string | null;
      /** @description If true, all teams draw on one budget and one set of limits. Only a customer with no team can be shared. */
      shared?: boolean | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one model. An update replaces the whole list. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
    };
    CustomerChange: {
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
      /** @description If given, the change is refused unless this is still the record's `version`. */
      if_version?: number;
      /** @description A display name. */
      name?: string | null;
      /** @description If true, all teams draw on one budget and one set of limits. Only a customer with no team can be shared. */
      shared?: boolean | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one model. An update replaces the whole list. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
    };
    OrganizationView: {
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
      user_budget: components['schemas']['DefaultBudgetView'] | null;
      user_limits: components['schemas']['RateView'];
      member_max_keys: number;
      member_max_key_days: number;
      customer_budget: components['schemas']['DefaultBudgetView'] | null;
      customer_limits: components['schemas']['RateView'];
      /**
       * @description An account from the config cannot be changed through the admin API.
       * @enum {string}
       */
      source: 'api' | 'config';
      /** @description Rises with every change, and can be given as `if_version`. It is 0 if nothing is stored yet, and null in the config. */
      version: number | null;
      models: string[] | null;
      /** @description Patterns of MCP tools. Null neither grants nor limits any. */
      tools: string[] | null;
      /** @description Present if no admin set `tools`, which then only limits what other accounts grant. */
      tools_only_limit?: boolean;
      budget: components['schemas']['BudgetView'] | null;
      /** @description The further budgets, each for another period or for one model. */
      budgets: components['schemas']['BudgetView'][];
      blocked: boolean;
      guardrails: string[];
      metadata: {
        [key: string]: unknown;
      };
      created_at: string | null;
    };
    OrganizationChange: {
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
      /** @description If given, the change is refused unless this is still the organization's `version`. */
      if_version?: number;
      /** @description Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
      models?: string[] | null;
      /** @description Patterns of MCP tools, such as `github/*`. An admin's list grants and limits, anyone else's only limits, and null does neither. */
      tools?: string[] | null;
      /** @description The budget of each user that has no `budget` of their own. */
      user_budget?: components['schemas']['BudgetInput'] | null;
      /** @description The limits of each user. A limit on the user replaces the same limit here. */
      user_limits?: components['schemas']['RateFields'] | null;
      /** @description A member who has this many working keys cannot create another. The default is 5, and 0 lets members create none. */
      member_max_keys?: number | null;
      /** @description The longest lifetime of a key that a member creates. The default is 30 days. */
      member_max_key_days?: number | null;
      /** @description The budget of each customer that gets none from its own record or from its team. */
      customer_budget?: components['schemas']['BudgetInput'] | null;
      /** @description The limits of each customer. A limit on the customer, or its team's default, replaces the same limit here. */
      customer_limits?: components['schemas']['RateFields'] | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one model. An update replaces the whole list. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
    };
    TagView: {
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
      name: string;
      /**
       * @description An account from the config cannot be changed through the admin API.
       * @enum {string}
       */
      source: 'api' | 'config';
      /** @description Rises with every change, and can be given as `if_version`. It is 0 if nothing is stored yet, and null in the config. */
      version: number | null;
      models: string[] | null;
      /** @description Patterns of MCP tools. Null neither grants nor limits any. */
      tools: string[] | null;
      /** @description Present if no admin set `tools`, which then only limits what other accounts grant. */
      tools_only_limit?: boolean;
      budget: components['schemas']['BudgetView'] | null;
      /** @description The further budgets, each for another period or for one model. */
      budgets: components['schemas']['BudgetView'][];
      blocked: boolean;
      guardrails: string[];
      metadata: {
        [key: string]: unknown;
      };
      created_at: string | null;
    };
    TagPage: {
      data: components['schemas']['TagView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    NewTag: {
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
      /** @description The tag, exactly as requests carry it. */
      name: string;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one model. An update replaces the whole list. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
    };
    TagChange: {
      /** @description The limit on requests in any minute. */
      rpm?: number | null;
      /** @description The limit on tokens in any minute. */
      tpm?: number | null;
      /** @description The limit on requests in any 24 hours. */
      rpd?: number | null;
      /** @description The limit on tokens in any 24 hours. */
      tpd?: number | null;
      /** @description The limit on concurrent requests. */
      max_concurrent?: number | null;
      /** @description If given, the change is refused unless this is still the tag's `version`. */
      if_version?: number;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one model. An update replaces the whole list. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
    };
    ProviderBudgetView: {
      name: string;
      /**
       * @description A provider budget from the config cannot be changed through the admin API.
       * @enum {string}
       */
      source: 'api' | 'config';
      version: number | null;
      providers: string[];
      budget: components['schemas']['BudgetView'] | null;
      budgets: components['schemas']['BudgetView'][];
      created_at: string | null;
    };
    ProviderBudgetPage: {
      data: components['schemas']['ProviderBudgetView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    NewProviderBudget: {
      /** @description A provider's name, or any name if `providers` is given. */
      name: string;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one of the provider's own models, by its exact name. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
      /** @description The providers that share the budget. The default is the provider that has the budget's name. */
      providers?: string[] | null;
    };
    ProviderBudgetChange: {
      /** @description If given, the change is refused unless this is still the provider budget's `version`. */
      if_version?: number;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Further budgets, each for another period or for one of the provider's own models, by its exact name. */
      budgets?: components['schemas']['ExtraBudgetInput'][] | null;
      /** @description The providers that share the budget. The default is the provider that has the budget's name. */
      providers?: string[] | null;
    };
    UsageGroup: {
      /** @description The start of the group's hour, day or month, in UTC. */
      time?: string;
      team?: string | null;
      /** @description Null for adjustments that have no key. */
      key_id?: string | null;
      key_name?: string | null;
      /** @description The team that the key is in now. Null if it has none that the client may see. */
      key_team?: string | null;
      /** @description Null for adjustments. */
      model?: string | null;
      /** @description Null for untagged requests. */
      tag?: string | null;
      /** @description The user's id. */
      user?: string | null;
      /** @description The user's address, or else the user's name. */
      user_name?: string | null;
      end_user?: string | null;
      /** @description Null for what reached no provider, such as cache hits. `unknown` for days that were pruned before an upgrade. */
      provider?: string | null;
      target_model?: string | null;
      /** @description By provider or target's model, a request counts once, under its last attempt. */
      requests: number;
      /** @description The number of failed requests, not counting those that the client cancelled. */
      errors: number;
      /** @description Input tokens, including cached ones. */
      input_tokens: number;
      cache_read_tokens: number;
      cache_write_tokens: number;
      /** @description Output tokens, including reasoning. */
      output_tokens: number;
      reasoning_tokens: number;
      /** @description The cost of the usage that had a price. Null if some usage had no price and the rest cost nothing. */
      cost_usd: number | null;
      /** @description The number of requests whose usage the provider did not report. */
      estimated_requests: number;
      /** @description The number of requests that used a model with no price. */
      unpriced_requests: number;
      cache_hits: number;
      /** @description What the cached responses cost when they were generated. */
      saved_usd: number;
      /** @description The sum of the adjustments, in which a credit is negative. It is not part of `cost_usd`. */
      adjustment_usd: number;
    };
    UsageView: {
      /** @description Requests that other replicas finished after this time may be missing. Null if there are no other replicas. */
      complete_until: string | null;
      /** @description Empty without `group_by`. */
      data: components['schemas']['UsageGroup'][];
      next_cursor: string | null;
      /** @description By provider or target's model, a request counts once, under its last attempt. */
      requests: number;
      /** @description The number of failed requests, not counting those that the client cancelled. */
      errors: number;
      /** @description Input tokens, including cached ones. */
      input_tokens: number;
      cache_read_tokens: number;
      cache_write_tokens: number;
      /** @description Output tokens, including reasoning. */
      output_tokens: number;
      reasoning_tokens: number;
      /** @description The cost of the usage that had a price. Null if some usage had no price and the rest cost nothing. */
      cost_usd: number | null;
      /** @description The number of requests whose usage the provider did not report. */
      estimated_requests: number;
      /** @description The number of requests that used a model with no price. */
      unpriced_requests: number;
      cache_hits: number;
      /** @description What the cached responses cost when they were generated. */
      saved_usd: number;
      /** @description The sum of the adjustments, in which a credit is negative. It is not part of `cost_usd`. */
      adjustment_usd: number;
    };
    ReportTeam: {
      /** @description The team's name in reports and their filters. */
      name: string;
    };
    ReportTeamPage: {
      data: components['schemas']['ReportTeam'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    ProviderFailuresView: {
      provider: string;
      failed_attempts: number;
    };
    SeriesPoint: {
      /** @description The start of the step. */
      time: string;
      /** @description The calls that were not admitted, which `requests` leaves out. Null with any filter but `team` and `user`. */
      refusals: number | null;
      /** @description The failed calls to providers, even if a retry or a fallback then answered. Null whenever `refusals` is. */
      failed_attempts: number | null;
      /** @description The number of requests that the percentiles are computed from. */
      timed_requests: number;
      /** @description The number of requests in steps whose latencies are no longer known. The percentiles leave those steps out. */
      untimed_requests: number;
      latency_p50_ms: number | null;
      latency_p95_ms: number | null;
      /** @description The median time to the first token, which only streams have. */
      first_token_p50_ms: number | null;
      first_token_p95_ms: number | null;
      /** @description By provider or target's model, a request counts once, under its last attempt. */
      requests: number;
      /** @description The number of failed requests, not counting those that the client cancelled. */
      errors: number;
      /** @description Input tokens, including cached ones. */
      input_tokens: number;
      cache_read_tokens: number;
      cache_write_tokens: number;
      /** @description Output tokens, including reasoning. */
      output_tokens: number;
      reasoning_tokens: number;
      /** @description The cost of the usage that had a price. Null if some usage had no price and the rest cost nothing. */
      cost_usd: number | null;
      /** @description The number of requests whose usage the provider did not report. */
      estimated_requests: number;
      /** @description The number of requests that used a model with no price. */
      unpriced_requests: number;
      cache_hits: number;
      /** @description What the cached responses cost when they were generated. */
      saved_usd: number;
      /** @description The sum of the adjustments, in which a credit is negative. It is not part of `cost_usd`. */
      adjustment_usd: number;
    };
    SeriesView: {
      /** @description Requests that other replicas finished after this time may be missing. Null if there are no other replicas. */
      complete_until: string | null;
      /** @description The providers of the failed attempts, with the most first. */
      failing_providers: components['schemas']['ProviderFailuresView'][];
      /** @description Every step, oldest first, even if it has no request. */
      data: components['schemas']['SeriesPoint'][];
      /** @description The calls that were not admitted, which `requests` leaves out. Null with any filter but `team` and `user`. */
      refusals: number | null;
      /** @description The failed calls to providers, even if a retry or a fallback then answered. Null whenever `refusals` is. */
      failed_attempts: number | null;
      /** @description The number of requests that the percentiles are computed from. */
      timed_requests: number;
      /** @description The number of requests in steps whose latencies are no longer known. The percentiles leave those steps out. */
      untimed_requests: number;
      latency_p50_ms: number | null;
      latency_p95_ms: number | null;
      /** @description The median time to the first token, which only streams have. */
      first_token_p50_ms: number | null;
      first_token_p95_ms: number | null;
      /** @description By provider or target's model, a request counts once, under its last attempt. */
      requests: number;
      /** @description The number of failed requests, not counting those that the client cancelled. */
      errors: number;
      /** @description Input tokens, including cached ones. */
      input_tokens: number;
      cache_read_tokens: number;
      cache_write_tokens: number;
      /** @description Output tokens, including reasoning. */
      output_tokens: number;
      reasoning_tokens: number;
      /** @description The cost of the usage that had a price. Null if some usage had no price and the rest cost nothing. */
      cost_usd: number | null;
      /** @description The number of requests whose usage the provider did not report. */
      estimated_requests: number;
      /** @description The number of requests that used a model with no price. */
      unpriced_requests: number;
      cache_hits: number;
      /** @description What the cached responses cost when they were generated. */
      saved_usd: number;
      /** @description The sum of the adjustments, in which a credit is negative. It is not part of `cost_usd`. */
      adjustment_usd: number;
    };
    CostLine: {
      /**
       * @description A key of a price, such as `input` or `audio_output`, or a hosted tool, such as `web_search`. `provider_charge` is
       *     the cost that the response stated, and `other` is what the ledger's counts do not explain.
       */
      item: string;
      /** @description The number of tokens, or of the unit that `item` names. No two lines count the same token. */
      quantity: number | null;
      /** @description The price of one million units of the item. */
      usd_per_million: number | null;
      cost_usd: number;
      /** @description The model that used the item, unless that is the attempt's own model. */
      model?: string;
      /** @description True if the item has no rate. Tokens are then counted at an ordinary rate, and anything else as free. */
      unpriced?: boolean;
    };
    AttemptView: {
      provider: string;
      /** @description The model that the provider was asked for. */
      model: string;
      /** @description `ok`, or the classification of the error. */
      outcome: string;
      /** @description The provider's HTTP status. */
      status: number | null;
      duration_ms: number;
      error_code?: string;
      /** @description The provider's own message about the failure, without credentials, in up to 500 characters. */
      provider_message?: string;
      /** @description True if the provider's message could quote the prompt. It is then kept only with the request's logged content. */
      provider_message_withheld?: boolean;
      provider_request_id?: string;
      /** @description The kinds of repair that this attempt was sent with, after the same target had refused the request. */
      repairs?: string[];
      /** @description The budgets for one model, and the shared customer, that this attempt's cost was also charged to. */
      charged_to?: string[];
      input_tokens?: number;
      cache_read_tokens?: number;
      cache_write_tokens?: number;
      output_tokens?: number;
      reasoning_tokens?: number;
      usage_estimated?: boolean;
      cost_usd?: number | null;
      price_version?: string;
      /** @description The amount that was counted against budgets, if only some of the usage had a rate. */
      partial_cost_usd?: number;
      /** @description The itemised cost. Absent if the cost is only plain tokens at the standard rates. */
      cost_lines?: components['schemas']['CostLine'][];
    };
    GuardrailView: {
      name: string;
      /** @enum {string} */
      on: 'input' | 'output';
      /**
       * @description `failed` means that an external guardrail could not be consulted.
       * @enum {string}
       */
      outcome: 'blocked' | 'redacted' | 'recorded' | 'injected' | 'failed';
      /** @description The number of findings of each kind, or the reason why the guardrail failed. */
      found: {
        [key: string]: number;
      };
    };
    SkipView: {
      provider: string;
      model: string;
      /**
       * @description `resting` means that the target was in a cooldown that its provider had asked for.
       * @enum {string}
       */
      reason:
        'unsuited' | 'drained' | 'breaker_open' | 'resting' | 'quota_reached' | 'budget_reserved' | 'attempts_spent';
      /** @description For the reason `unsuited`, the feature that the target does not support. */
      detail?: string;
      /** @description The number of attempts that had been made before the target was skipped. */
      after_attempts: number;
    };
    RequestView: {
      id: string;
      /** @description When the request arrived. */
      time: string;
      key_id: string;
      team: string | null;
      /** @description The id of the user whom the credential belonged to. */
      user: string | null;
      end_user: string | null;
      tags: string[];
      client_request_id: string | null;
      endpoint: string;
      /** @description The model as the client named it. */
      model: string;
      /** @description The wildcard pattern that the model's name matched. */
      model_pattern: string | null;
      stream: boolean;
      /** @description The HTTP status. A stream that failed after it began has the status 200, so use `outcome` to detect errors. */
      status: number;
      /** @enum {string} */
      outcome: 'cancelled' | 'ok' | 'error';
      error_code: string | null;
      error: string | null;
      duration_ms: number;
      first_token_ms: number | null;
      overhead_ms: number | null;
      /** @description Input tokens, including cached ones. Null if no provider used any. */
      input_tokens: number | null;
      cache_read_tokens: number | null;
      cache_write_tokens: number | null;
      /** @description Output tokens, including reasoning. */
      output_tokens: number | null;
      reasoning_tokens: number | null;
      usage_estimated: boolean;
      /** @description The cost. If the request is `unpriced`, this is only the part that was counted against budgets. */
      cost_usd: number | null;
      /** @description True if some of the usage had no price. */
      unpriced: boolean;
      /** @description What had no rate, such as `image_generation` or `tier:priority`. Empty if the model has no price at all. */
      unpriced_items: string[];
      /** @description The tier that the provider used, unless it was the standard one. */
      service_tier: string | null;
      price_version: string | null;
      attempts: components['schemas']['AttemptView'][];
      /** @description True for a raw call, whose usage cannot be measured. */
      usage_unmeasured: boolean;
      /** @description The images, seconds, characters and hosted tool calls that the request used. */
      units: {
        [key: string]: number;
      } | null;
      /** @enum {string|null} */
      cache: 'hit' | 'miss' | null;
      /** @description The similarity of the prompts, for a semantic cache hit. */
      cache_similarity: number | null;
      /** @description What the cached response cost when it was generated. */
      saved_usd: number | null;
      saved_tokens: number | null;
      /** @description The guardrails that found or changed something. */
      guardrails: components['schemas']['GuardrailView'][];
      /**
       * @description For an embedding, a moderation or a job's bill that the gateway recorded itself, the id of the request that caused
       *     it.
       */
      parent_id: string | null;
      /** @description The id of the file, batch or stored response that the request created. */
      object_id: string | null;
      /** @description The first 16 targets that were skipped. */
      skipped: components['schemas']['SkipView'][];
      /** @description The request fields that the last attempt's translation left out or changed. */
      dropped: string[];
      /** @description The limit on each choice's output tokens that the gateway added so that the response fits a budget. */
      token_cap: number | null;
      /** @description The cost as it was first recorded. Only a request that has been repriced has this field and the next three. */
      original_cost_usd?: number | null;
      original_unpriced?: boolean;
      original_price_version?: string | null;
      /** @description The latest repricing that changed the request. */
      repricing_id?: string;
    };
    RequestPage: {
      data: components['schemas']['RequestView'][];
      /** @description Set if the search stopped at this time before the page was full. `next_cursor` continues it. */
      searched_back_to: string | null;
      /** @description The `since` of a live feed's next poll. Take it from the first page. */
      next_since: string;
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    Charge: {
      /** @description The attempt's position among the request's attempts, from 1. */
      attempt: number;
      provider: string;
      model: string;
      /** @description The attempt's cost. Null if any of its usage had no rate. */
      cost_usd: number | null;
      /** @description The amount that was counted against budgets, if only some of the usage had a rate. */
      partial_cost_usd: number | null;
      price_version: string | null;
      usage_estimated: boolean;
      /**
       * @description The lines, which add up to the cost or the partial cost. Null if the attempt had no price, or if the gateway no
       *     longer has that version of the price.
       */
      lines: components['schemas']['CostLine'][] | null;
    };
    CostView: {
      /** @description The cost. If the request is `unpriced`, this is only the part that was counted against budgets. */
      cost_usd: number | null;
      unpriced: boolean;
      /** @description One charge for each billed attempt. Empty if no provider billed for the request. */
      charges: components['schemas']['Charge'][];
    };
    AttemptMessageView: {
      /** @description The attempt's position in the request's `attempts`, from 0. */
      attempt: number;
      message: string;
    };
    ContentView: {
      id: string;
      /** @description The request's JSON, after any changes by guardrails. */
      prompt: string | null;
      /** @description The text of the response that the client received. */
      answer: string | null;
      /** @description True if the prompt was too long, so that its middle is left out. */
      prompt_cut: boolean;
      answer_cut: boolean;
      /** @description The providers' messages that the request's attempts withhold. */
      provider_messages: components['schemas']['AttemptMessageView'][];
    };
    RefusalGroup: {
      /** @description The start of the group's hour or day, in UTC. */
      time?: string;
      team?: string | null;
      /** @description Null for requests that were not authenticated. */
      key_id?: string | null;
      key_name?: string | null;
      user?: string | null;
      user_name?: string | null;
      /** @description The account that refused, as the header `x-sluice-refused-by` names it. Null if no account's policy did. */
      account?: string | null;
      /** @description The error's code. */
      reason?: string;
      refusals: number;
    };
    RefusalsView: {
      /** @description The range that was counted. */
      from: string;
      to: string;
      /** @description The total of all pages. */
      refusals: number;
      data: components['schemas']['RefusalGroup'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    NewRepricing: {
      /** @description The start of the range, inclusive: a date, which starts at midnight UTC, or a time with its zone. */
      from: string;
      /** @description The end of the range, exclusive. */
      to: string;
      reason: string;
      /** @description Limits the repricing to one model, as clients named it or as the provider was asked for it. */
      model?: string;
      /** @description True to compute the figures and change nothing. */
      dry_run?: boolean;
    };
    SkipReasons: {
      /** @description The config no longer has a target with the attempt's provider and model. */
      no_target: number;
      /** @description Several targets match the attempt, at different prices. */
      ambiguous_target: number;
      /** @description The target still has no price for something that the request used. */
      no_price: number;
      /** @description The price depends on something that the request's row does not record. */
      usage_incomplete: number;
    };
    RepricingView: {
      id: string;
      /** @enum {string} */
      status: 'running' | 'completed';
      dry_run: boolean;
      from: string;
      to: string;
      model: string | null;
      reason: string;
      actor: string;
      created_at: string;
      completed_at: string | null;
      completed_until: string;
      /** @description The number of requests that were examined. */
      requests: number;
      changed_requests: number;
      /** @description The number of changed requests that were unpriced, and now have a whole cost. */
      newly_priced_requests: number;
      skipped_requests: number;
      skipped: components['schemas']['SkipReasons'];
      /** @description The cost of all the examined requests before the repricing. */
      cost_before_usd: number;
      cost_after_usd: number;
      difference_usd: number;
    };
    RepricingPage: {
      data: components['schemas']['RepricingView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    NewAdjustment: {
      key_id?: string;
      /** @description A team's name. */
      team?: string;
      /** @description A user's id. */
      user?: string;
      /** @description An end user of that key, team or user, whose spend is adjusted too. */
      customer?: string;
      /** @description The amount in dollars. A negative amount is a credit, and a positive one is a charge. */
      usd: number;
      reason: string;
      /** @description The past moment that the adjustment counts at, in budgets and in reports. The default is now. */
      time?: string;
      /** @description Makes a repeat return the first adjustment, at any later time. The header `Idempotency-Key` does the same. */
      idempotency_key?: string;
    };
    CreatedAdjustment: {
      /** @description True if the request repeated an earlier one, whose adjustment this is. Nothing was changed. */
      repeated: boolean;
      id: string;
      /** @description The moment that the adjustment counts at. */
      time: string;
      created_at: string;
      actor: string;
      key_id: string | null;
      /** @description The team that was named, or that the key belonged to. */
      team: string | null;
      /** @description The id of the user who was named, or whom the key belonged to. */
      user: string | null;
      customer: string | null;
      usd: number;
      reason: string;
    };
    AdjustmentView: {
      id: string;
      /** @description The moment that the adjustment counts at. */
      time: string;
      created_at: string;
      actor: string;
      key_id: string | null;
      /** @description The team that was named, or that the key belonged to. */
      team: string | null;
      /** @description The id of the user who was named, or whom the key belonged to. */
      user: string | null;
      customer: string | null;
      usd: number;
      reason: string;
    };
    AdjustmentPage: {
      data: components['schemas']['AdjustmentView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    AuditView: {
      id: number;
      time: string;
      /** @description The id of the key that made the change, or `user:` followed by the person's identifier. */
      actor: string;
      /** @description The kind of change, such as `key.create` or `team.update`. */
      action: string;
      /** @description The id of a key, a user or a customer, or the name of any other account. */
      target: string;
      team: string | null;
      /** @description For each field that changed, its `from` and `to`. */
      changes: {
        [key: string]: unknown;
      };
    };
    AuditPage: {
      data: components['schemas']['AuditView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    HeldBudget: {
      /** @description The model that the budget is for. Absent if it is for all models. */
      model?: string;
      /** @description Present if the budget is a default of the team or the organization, and not the account's own. */
      is_default?: boolean;
      /** @description The spend in the current period, according to the ledger, with repricings and adjustments. */
      spent_usd: number;
      /** @description Present while the ledger is storing a backlog of requests, which `spent_usd` leaves out. */
      spent_incomplete?: boolean;
      resets_at: string | null;
      /** @description The amount, without any temporary increase. */
      usd: number;
      /** @enum {string} */
      period: 'day' | 'week' | 'month' | 'total';
      alerts: number[];
      /** @description A temporary increase. Absent if there is none, or if it has expired. */
      increase?: components['schemas']['IncreaseView'];
      /** @enum {string} */
      kind: 'key' | 'user' | 'member' | 'team' | 'tag' | 'provider' | 'organization';
      /** @description The id of a key, a user or a member's user, or the name of any other account. */
      id: string;
      name: string;
      team: string | null;
      /** @description The share of the budget that is spent, which can exceed 1. A budget of zero has the share 1. */
      used: number;
    };
    BudgetList: {
      data: components['schemas']['HeldBudget'][];
    };
    PurgeView: {
      /** @description What was purged: `all`, or `team:`, `key:` or `model:` followed by a name. */
      purged: string;
    };
    PriceView: {
      input: number;
      output: number | null;
      cache_read: number;
      cache_write: number;
      version: string;
    };
    TargetView: {
      provider: string;
      model: string;
      weight: number;
      /** @description Null if no price is known, or if the target is a wildcard whose models are each priced from the price list. */
      price: components['schemas']['PriceView'] | null;
      /**
       * @description The circuit breaker's state. For a wildcard target, this is the worst state among its models.
       * @enum {string}
       */
      breaker: 'open' | 'closed' | 'half-open';
      /** @description True if the target has been taken out of rotation. */
      drained: boolean;
      /** @description The models of a wildcard target that have been drained one at a time. */
      drained_models: string[];
      /** @description Null for a member or a team's role, because it counts every team's requests. */
      in_flight: number | null;
      /** @description The number of requests that are waiting for capacity under the target's quota. Null whenever `in_flight` is. */
      queued: number | null;
      /** @description The recent average latency of non-streaming responses. */
      latency_ms: number | null;
      /** @description The recent average time to a stream's first content. */
      first_token_ms: number | null;
    };
    ModelView: {
      aliases: string[];
      strategy: string;
      fallbacks: string[];
      targets: components['schemas']['TargetView'][];
      name: string;
      /**
       * @description What the config declares is read-only.
       * @enum {string}
       */
      source: 'database' | 'config';
      /** @description The version of the catalog that last changed a stored entry. */
      version: number | null;
      /** @description Why the replica that responded cannot fully serve the stored entry of this name. */
      problem: string | null;
      /** @description A stored entry's fields as the config file would have them, with `[redacted]` for each credential. For admins only. */
      definition: {
        [key: string]: unknown;
      } | null;
    };
    ModelPage: {
      data: components['schemas']['ModelView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    NewModel: {
      name: string;
      /** @description Takes a list. */
      targets?: unknown;
      /** @description Takes a list of names. */
      aliases?: unknown;
      /** @description Takes a list of names. */
      unlisted?: unknown;
      /** @description Takes a list of names. */
      groups?: unknown;
      /** @description Takes one of ordered, weighted, least-busy, lowest-latency, lowest-cost. */
      strategy?: unknown;
      /** @description Takes a list of names. */
      fallbacks?: unknown;
      /** @description Takes a list of names. */
      context_overflow_fallbacks?: unknown;
      /** @description Takes a list of names. */
      content_filter_fallbacks?: unknown;
      /** @description Takes a whole number from 1 to 20. */
      max_attempts?: unknown;
      /** @description Takes a duration with a unit, such as 500ms, 30s or 10m, from 1ms to 24d. */
      first_token_timeout?: unknown;
      /** @description Takes a duration with a unit, such as 500ms, 30s or 10m, from 1ms to 24d. */
      answer_timeout?: unknown;
      /** @description Takes names with commas between them. */
      guardrails?: unknown;
      /** @description Takes true, false, or a mapping with the keys ttl and semantic. */
      cache?: unknown;
    };
    ModelTest: {
      /** @description For a wildcard, a name that matches it. */
      model?: string;
      /**
       * @description The kind of request to send. By default, that is taken from each target's price and name.
       * @enum {string}
       */
      kind?: 'chat' | 'embeddings' | 'rerank' | 'moderations';
      /** @description The team to charge, for a member who belongs to several. */
      team?: string | null;
    };
    TargetTestView: {
      provider: string;
      /** @description The model that the provider was asked for. */
      model: string;
      /** @description The kind of model that the target was taken for, such as `chat` or `images`. */
      kind: string;
      /**
       * @description `untested` means that nothing was sent to the provider.
       * @enum {string}
       */
      result: 'failed' | 'ok' | 'untested';
      /** @description Why the target failed or was not tested. */
      message: string | null;
      drained: boolean;
      duration_ms: number | null;
      /** @description The test's request in the ledger, if anything was sent. */
      request_id: string | null;
    };
    ModelTestView: {
      /** @description One result for each of the model's own targets, in their order. */
      data: components['schemas']['TargetTestView'][];
    };
    ModelChange: {
      /** @description If given, the request is refused unless this is still the entry's `version`. */
      if_version?: number;
      /** @description Takes a list. */
      targets?: unknown;
      /** @description Takes a list of names. */
      aliases?: unknown;
      /** @description Takes a list of names. */
      unlisted?: unknown;
      /** @description Takes a list of names. */
      groups?: unknown;
      /** @description Takes one of ordered, weighted, least-busy, lowest-latency, lowest-cost. */
      strategy?: unknown;
      /** @description Takes a list of names. */
      fallbacks?: unknown;
      /** @description Takes a list of names. */
      context_overflow_fallbacks?: unknown;
      /** @description Takes a list of names. */
      content_filter_fallbacks?: unknown;
      /** @description Takes a whole number from 1 to 20. */
      max_attempts?: unknown;
      /** @description Takes a duration with a unit, such as 500ms, 30s or 10m, from 1ms to 24d. */
      first_token_timeout?: unknown;
      /** @description Takes a duration with a unit, such as 500ms, 30s or 10m, from 1ms to 24d. */
      answer_timeout?: unknown;
      /** @description Takes names with commas between them. */
      guardrails?: unknown;
      /** @description Takes true, false, or a mapping with the keys ttl and semantic. */
      cache?: unknown;
    };
    LastErrorView: {
      time: string;
      /** @description The model that the provider was asked for. */
      model: string;
      /** @description The classification of the error. */
      outcome: string;
      /** @description The provider's HTTP status. */
      status: number | null;
    };
    TargetErrorsView: {
      provider: string;
      /** @description The target's model as configured, including any wildcard. */
      model: string;
      /** @description The number of attempts since `from`, without those that the client cancelled. */
      attempts: number;
      failed_attempts: number;
      /** @description Null if no attempt has failed in the last 24 hours. */
      last_error: components['schemas']['LastErrorView'] | null;
    };
    TargetErrorsList: {
      /** @description The start of the counts: 15 minutes ago, or the time of the 10,000th newest request if that is later. */
      from: string;
      /** @description The targets that have attempts or a last error. */
      data: components['schemas']['TargetErrorsView'][];
    };
    ProviderView: {
      type: string;
      /** @description The URL in use, without its query. Null if the provider is not served. */
      base_url: string | null;
      /** @description The models that have a target at this provider. */
      models: string[];
      /** @description True if all of the provider's targets have been drained at once. */
      drained: boolean;
      name: string;
      /**
       * @description What the config declares is read-only.
       * @enum {string}
       */
      source: 'database' | 'config';
      /** @description The version of the catalog that last changed a stored entry. */
      version: number | null;
      /** @description Why the replica that responded cannot fully serve the stored entry of this name. */
      problem: string | null;
      /** @description A stored entry's fields as the config file would have them, with `[redacted]` for each credential. For admins only. */
      definition: {
        [key: string]: unknown;
      } | null;
    };
    ProviderPage: {
      data: components['schemas']['ProviderView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    NewProvider: {
      name: string;
      /** @description Takes one line of text. */
      type?: unknown;
      /** @description Takes a URL that starts with http:// or https://, with no user name or password. */
      base_url?: unknown;
      /** @description Takes a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. */
      api_key?: unknown;
      /** @description Takes one of chat, responses. */
      api?: unknown;
      /** @description Takes a version such as 2024-10-21. */
      api_version?: unknown;
      /** @description Takes a region such as us-east-1. */
      region?: unknown;
      /** @description Takes a Google Cloud project's id or number. */
      project?: unknown;
      /** @description Takes one line of text. */
      credentials_file?: unknown;
      /** @description Takes the JSON text of a service account's key. */
      credentials_json?: unknown;
      /** @description Takes a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. */
      access_key_id?: unknown;
      /** @description Takes a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. */
      secret_access_key?: unknown;
      /** @description Takes a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. */
      session_token?: unknown;
      /** @description Takes one line of text. */
      profile?: unknown;
      /** @description Takes an ARN such as arn:aws:iam::123456789012:role/name. */
      role_arn?: unknown;
      /** @description Takes a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. */
      external_id?: unknown;
      /** @description Takes a mapping. */
      headers?: unknown;
      /** @description Takes one line of text. */
      ca_file?: unknown;
      /** @description Takes true or false. */
      http2?: unknown;
      /** @description Takes a duration with a unit, such as 500ms, 30s or 10m, from 1ms to 24d. */
      keep_alive_timeout?: unknown;
      /** @description Takes a duration with a unit, such as 500ms, 30s or 10m, from 1ms to 24d. */
      max_connection_age?: unknown;
      /** @description Takes true or false. */
      stream_options?: unknown;
      /** @description Takes true or false. */
      raw?: unknown;
    };
    ProviderChange: {
      /** @description If given, the request is refused unless this is still the entry's `version`. */
      if_version?: number;
      /** @description Takes one line of text. */
      type?: unknown;
      /** @description Takes a URL that starts with http:// or https://, with no user name or password. */
      base_url?: unknown;
      /** @description Takes a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. */
      api_key?: unknown;
      /** @description Takes one of chat, responses. */
      api?: unknown;
      /** @description Takes a version such as 2024-10-21. */
      api_version?: unknown;
      /** @description Takes a region such as us-east-1. */
      region?: unknown;
      /** @description Takes a Google Cloud project's id or number. */
      project?: unknown;
      /** @description Takes one line of text. */
      credentials_file?: unknown;
      /** @description Takes the JSON text of a service account's key. */
      credentials_json?: unknown;
      /** @description Takes a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. */
      access_key_id?: unknown;
      /** @description Takes a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. */
      secret_access_key?: unknown;
      /** @description Takes a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. */
      session_token?: unknown;
      /** @description Takes one line of text. */
      profile?: unknown;
      /** @description Takes an ARN such as arn:aws:iam::123456789012:role/name. */
      role_arn?: unknown;
      /** @description Takes a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. */
      external_id?: unknown;
      /** @description Takes a mapping. */
      headers?: unknown;
      /** @description Takes one line of text. */
      ca_file?: unknown;
      /** @description Takes true or false. */
      http2?: unknown;
      /** @description Takes a duration with a unit, such as 500ms, 30s or 10m, from 1ms to 24d. */
      keep_alive_timeout?: unknown;
      /** @description Takes a duration with a unit, such as 500ms, 30s or 10m, from 1ms to 24d. */
      max_connection_age?: unknown;
      /** @description Takes true or false. */
      stream_options?: unknown;
      /** @description Takes true or false. */
      raw?: unknown;
    };
    ProviderTypeView: {
      type: string;
      /** @description The default, in which `{region}` stands for the provider's region. */
      base_url: string | null;
      /** @description The fields that a provider of this type accepts. */
      fields: string[];
    };
    ProviderTypeList: {
      data: components['schemas']['ProviderTypeView'][];
    };
    ProviderTest: {
      /** @description The provider to test. Without a name, `definition` describes a new provider. */
      name?: string;
      /** @description A new provider's fields, or changes to those of the named one. Nothing is saved. */
      definition?: {
        [key: string]: unknown;
      };
      /** @description The provider's name for a model, which is sent a tiny request. That request is billed and recorded as usual. */
      model?: string;
      /** @description True if the model is an embedding model. By default, that is taken from its price and name. */
      embeds?: boolean;
    };
    ProviderTestView: {
      /** @description The result of the request to `model`, or else of listing the models. */
      ok: boolean;
      error: string | null;
      /** @description The models that the provider lists. Null if it has no list, or did not return it. */
      models: string[] | null;
      duration_ms: number;
    };
    McpServerView: {
      /** @description False for a stored server that has a `problem`. */
      served: boolean;
      description: string | null;
      /** @description The URL in use, without its query. For admins only. */
      url: string | null;
      /**
       * @description How the gateway gets the server's tokens. With `user`, each user connects their own account.
       * @enum {string|null}
       */
      oauth: 'user' | 'client-credentials' | null;
      name: string;
      /**
       * @description What the config declares is read-only.
       * @enum {string}
       */
      source: 'database' | 'config';
      /** @description The version of the catalog that last changed a stored entry. */
      version: number | null;
      /** @description Why the replica that responded cannot fully serve the stored entry of this name. */
      problem: string | null;
      /** @description A stored entry's fields as the config file would have them, with `[redacted]` for each credential. For admins only. */
      definition: {
        [key: string]: unknown;
      } | null;
    };
    McpServerPage: {
      data: components['schemas']['McpServerView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    NewMcpServer: {
      name: string;
      /** @description Takes a URL that starts with http:// or https://, with no user name or password. */
      url?: unknown;
      /** @description Takes one line of text. */
      description?: unknown;
      /** @description Takes a mapping. */
      headers?: unknown;
      /** @description Takes one of client-credentials, user. */
      oauth?: unknown;
      /** @description Takes one line of text. */
      client_id?: unknown;
      /** @description Takes a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. */
      client_secret?: unknown;
      /** @description Takes a URL that starts with http:// or https://, with no user name or password. */
      token_url?: unknown;
      /** @description Takes a URL that starts with http:// or https://, with no user name or password. */
      authorization_url?: unknown;
      /** @description Takes names with commas between them. */
      scopes?: unknown;
      /** @description Takes names with commas between them. */
      tools?: unknown;
      /** @description Takes names with commas between them. */
      hidden_tools?: unknown;
      /** @description Takes a duration with a unit, such as 500ms, 30s or 10m, from 1ms to 24d. */
      timeout?: unknown;
      /** @description Takes a number from 0 to 1000. */
      price?: unknown;
      /** @description Takes a mapping. */
      tool_prices?: unknown;
      /** @description Takes names with commas between them. */
      guardrails?: unknown;
      /** @description Takes one line of text. */
      ca_file?: unknown;
      /** @description Takes names with commas between them. */
      litellm_names?: unknown;
      /** @description Takes names with commas between them. */
      litellm_groups?: unknown;
    };
    McpServerChange: {
      /** @description If given, the request is refused unless this is still the entry's `version`. */
      if_version?: number;
      /** @description Takes a URL that starts with http:// or https://, with no user name or password. */
      url?: unknown;
      /** @description Takes one line of text. */
      description?: unknown;
      /** @description Takes a mapping. */
      headers?: unknown;
      /** @description Takes one of client-credentials, user. */
      oauth?: unknown;
      /** @description Takes one line of text. */
      client_id?: unknown;
      /** @description Takes a key of printable ASCII characters, with no spaces, that is not itself a quoted text or a variable's name. */
      client_secret?: unknown;
      /** @description Takes a URL that starts with http:// or https://, with no user name or password. */
      token_url?: unknown;
      /** @description Takes a URL that starts with http:// or https://, with no user name or password. */
      authorization_url?: unknown;
      /** @description Takes names with commas between them. */
      scopes?: unknown;
      /** @description Takes names with commas between them. */
      tools?: unknown;
      /** @description Takes names with commas between them. */
      hidden_tools?: unknown;
      /** @description Takes a duration with a unit, such as 500ms, 30s or 10m, from 1ms to 24d. */
      timeout?: unknown;
      /** @description Takes a number from 0 to 1000. */
      price?: unknown;
      /** @description Takes a mapping. */
      tool_prices?: unknown;
      /** @description Takes names with commas between them. */
      guardrails?: unknown;
      /** @description Takes one line of text. */
      ca_file?: unknown;
      /** @description Takes names with commas between them. */
      litellm_names?: unknown;
      /** @description Takes names with commas between them. */
      litellm_groups?: unknown;
    };
    McpServerTest: {
      /** @description The server to test. Without a name, `definition` describes a new server. */
      name?: string;
      /** @description A new server's fields, or changes to those of the named one. Nothing is saved. */
      definition?: {
        [key: string]: unknown;
      };
    };
    McpToolView: {
      /** @description Cut to 200 characters. */
      name: string;
      /** @description Cut to 1,000 characters. */
      description: string | null;
      /** @description True if the server's `tools` or `hidden_tools` keeps everyone from listing and calling the tool. */
      hidden: boolean;
      /** @description The price of one call. */
      price_usd: number;
    };
    McpServerTestView: {
      /** @description True if the server listed its tools. */
      ok: boolean;
      error: string | null;
      error_code: string | null;
      /** @description The revision of the protocol in which the gateway speaks to the server, such as `2026-07-28`. */
      revision: string | null;
      /** @description The first 2,000 tools. Null if the test failed. */
      tools: components['schemas']['McpToolView'][] | null;
      /** @description The number of tools that the server lists. */
      tool_count: number | null;
      duration_ms: number;
    };
    DrainView: {
      provider: string;
      model: string | null;
      reason: string | null;
      created_at: string;
    };
    DrainList: {
      data: components['schemas']['DrainView'][];
      /** @description The models whose own targets are all drained, and which only a fallback can still serve. */
      models_without_targets: string[];
    };
    NewDrain: {
      reason?: string;
      provider: string;
      /** @description The provider's name for the model. Without it, all of the provider's targets are meant. */
      model?: string;
    };
    EntryChangeView: {
      /** @enum {string} */
      kind: 'model' | 'provider' | 'drain' | 'mcp_server';
      name: string;
      /** @enum {string} */
      change: 'delete' | 'update' | 'create';
      /** @description For each field that changed, its `from` and `to`. A credential is `[redacted]` on both sides. */
      fields: {
        [key: string]: unknown;
      };
    };
    VersionView: {
      version: number;
      time: string;
      actor: string;
      /** @description What made the version, such as `model.update` or `rollback to 3`. */
      action: string;
      changes: components['schemas']['EntryChangeView'][];
    };
    VersionPage: {
      data: components['schemas']['VersionView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    NewRollback: {
      /** @description The version to return to. Version 0 is the empty catalog. */
      version: number;
      /** @description If true, the changes are checked and returned, and not made. */
      dry_run?: boolean;
      /** @description If given, the request is refused unless this is still the newest version. */
      if_version?: number;
    };
    RollbackView: {
      /** @description The newest version, afterwards. */
      version: number;
      changes: components['schemas']['EntryChangeView'][];
    };
    EncryptionView: {
      /** @description The id of the key with which this replica encrypts. An id is derived from its key, and does not reveal it. */
      key_id: string | null;
      /** @description The number of stored values that each key has encrypted, by the key's id. */
      values: {
        [key: string]: number;
      };
      /** @description True if no stored value needs any other key. */
      is_rotated: boolean;
    };
    LearnedRuleView: {
      provider: string;
      /** @description The model that the provider is asked for. */
      model: string;
      /** @description The kind of repair, such as `token_cap_field`. */
      repair: string;
      /** @description The field that the target refused. */
      field: string;
      /** @description The change to the target's rules, by their names in the config. */
      rules: {
        [key: string]: unknown;
      };
      /** @description The traits of the requests to which the rule applies. */
      when: {
        [key: string]: string;
      };
      learned_at: string;
      expires_at: string;
    };
    LearnedRuleList: {
      /** @description The newest 1,000 rules that match, newest first. */
      data: components['schemas']['LearnedRuleView'][];
    };
    ForgottenView: {
      /** @description The number of rules that were forgotten. */
      forgotten: number;
    };
    SignInOptions: {
      /** @description Where a browser begins single sign-on. Null if that is not set up. */
      oidc_url: string | null;
    };
    MasterKeySignIn: {
      master_key: string;
    };
    Seat: {
      /** @enum {string} */
      role: 'member' | 'admin' | 'viewer' | 'team_admin';
      team: string | null;
    };
    OwnUser: {
      id: string;
      email: string | null;
      teams: string[];
      /** @description True if the person belongs to no team, and may have keys and logins without one. */
      team_optional: boolean;
      max_keys: number;
      max_key_days: number;
    };
    MeView: {
      /** @description The principal's id, as it appears in the audit trail and the ledger. */
      id: string;
      name: string;
      /** @enum {string} */
      method: 'key' | 'oidc' | 'master_key';
      /** @description Every role that the principal may switch to, including the current one. */
      seats: components['schemas']['Seat'][];
      /** @description Null unless the person used single sign-on. */
      user: components['schemas']['OwnUser'] | null;
      /** @description With a session cookie, every request other than a GET must send this token in the header `x-sluice-csrf`. */
      csrf_token: string | null;
      /** @description When the session expires. */
      expires_at: string | null;
      /** @enum {string} */
      role: 'member' | 'admin' | 'viewer' | 'team_admin';
      team: string | null;
    };
    SeatChoice: {
      /** @enum {string} */
      role: 'admin' | 'viewer' | 'team_admin' | 'member';
      team?: string | null;
    };
    LoginView: {
      id: string;
      user: string;
      team: string | null;
      name: string | null;
      created_at: string;
      expires_at: string;
    };
    LoginList: {
      data: components['schemas']['LoginView'][];
    };
    NewLogin: {
      /** @description The SHA-256 of the terminal's verifier, in base64url. */
      challenge: string;
      /** @description One of the user's teams. It can be left out unless the user has several. */
      team?: string | null;
      /** @description The name of the terminal's machine. */
      name?: string | null;
      /** @description The port on which the terminal waits, if it is on the browser's machine. */
      port?: number | null;
    };
    LoginApproval: {
      /** @description The code to give to the terminal. It works once, for 5 minutes, and only with the challenge's verifier. */
      code: string;
      /** @description The loopback address that passes the code to the terminal, if a port was given. */
      redirect_url: string | null;
      login: components['schemas']['LoginView'];
    };
    LoginRedemption: {
      code: string;
      verifier: string;
    };
    RedeemedLogin: {
      id: string;
      user: string;
      team: string | null;
      name: string | null;
      created_at: string;
      expires_at: string;
      /** @description What the terminal exchanges for tokens until the login ends. It is shown only in this response. */
      secret: string;
      /** @description The names and patterns of the models that the login may use. */
      models: string[];
    };
    LoginSecret: {
      secret: string;
    };
    LoginToken: {
      token: string;
      expires_at: string;
    };
    Trial: {
      model: string;
      prompt: string;
      system?: string;
      max_tokens?: number;
      temperature?: number;
      /** @description The team to charge, for a member who belongs to several. */
      team?: string | null;
    };
    McpConnectionView: {
      server: string;
      user_id: string;
      email: string | null;
      /**
       * @description With `expired`, the user must connect again.
       * @enum {string}
       */
      status: 'connected' | 'expired';
      connected_at: string;
    };
    McpConnectionPage: {
      data: components['schemas']['McpConnectionView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    OwnMcpConnection: {
      server: string;
      description: string | null;
      /** @enum {string} */
      status: 'connected' | 'expired' | 'not_connected';
      connected_at: string | null;
    };
    OwnMcpConnectionList: {
      data: components['schemas']['OwnMcpConnection'][];
    };
    McpAuthorization: {
      /** @description The authorization server's page, to send the browser to. */
      authorization_url: string;
    };
    McpAuthorizationResponse: {
      state: string;
      code?: string;
      iss?: string;
      error?: string;
    };
    McpDisconnection: {
      /** @description True if the authorization server confirmed that it revoked the tokens. The gateway has deleted them either way. */
      revoked: boolean;
    };
    Refusal: {
      error: {
        message: string;
        type: string;
        param: string | null;
        code: string;
      };
    };
  };
  responses: never;
  parameters: never;
  requestBodies: never;
  headers: never;
  pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
  listKeys: {
    parameters: {
      query?: {
        /** @description A team's name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
        team?: string;
        /** @description A user's id. */
        user?: string;
        /** @description A key's whole name, in the same case. Several keys can have it. */
        name?: string;
        include_revoked?: boolean;
        /** @description Part of a key's name, its id, its team's name or its user's address or name, or its hint. Never send a secret. */
        search?: string;
        expires_before?: string;
        /** @description Keys that never expire match too. */
        expires_after?: string;
        has_expiry?: boolean;
        /** @description Keys that were used on this day in UTC, or later. */
        used_since?: string;
        /** @description Keys that were last used before this day in UTC, or never. */
        unused_since?: string;
        /** @description Keys that have spent at least this percentage of one of their own budgets. */
        min_budget_used?: number;
        /** @description In ascending order, keys with no expiry come last, and unused keys and keys with no budget come first. */
        sort?: 'created' | 'expires' | 'last_used' | 'budget_used';
        order?: 'asc' | 'desc';
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['KeyPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createKeys: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewKey'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['KeyWithSecret'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showKeys: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['KeyView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  revokeKeys: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['KeyView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  updateKeys: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['KeyChange'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['KeyView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  policyKeys: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['KeyPolicyView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  rotateKeys: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: {
      content: {
        'application/json': components['schemas']['Rotation'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['KeyWithSecret'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listTeams: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['TeamPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createTeams: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewTeam'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['TeamView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showTeams: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['TeamView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  deleteTeams: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['TeamView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  updateTeams: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['TeamChange'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['TeamView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listUsers: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
        /** @description Lists only the members of this team. */
        team?: string;
        email?: string;
        /** @description Text that the user's address, name or metadata contains, in any case. */
        search?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['UserPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createUsers: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['UserFields'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['UserView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showUsers: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['UserView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  deleteUsers: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['UserView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  updateUsers: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['UserChange'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['UserView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listMembers: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
      };
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['MemberPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showMembers: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
        user: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['MemberView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  saveMembers: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
        user: string;
      };
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['MemberChange'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['MemberView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  deleteMembers: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
        user: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['MemberView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listCustomers: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
        /** @description Lists only this team's records. */
        team?: string;
        /** @description The start of the customers' ids. */
        search?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['CustomerPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createCustomers: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewCustomer'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['CustomerView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showCustomers: {
    parameters: {
      query?: {
        /** @description If true, shows the policy that the team's requests for this end user get, with defaults, even if none is stored. */
        effective?: boolean;
        /** @description The team whose customer this is. Omit it for the record that applies in every team. */
        team?: string;
      };
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['CustomerView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  deleteCustomers: {
    parameters: {
      query?: {
        /** @description The team whose customer this is. Omit it for the record that applies in every team. */
        team?: string;
      };
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['CustomerView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  updateCustomers: {
    parameters: {
      query?: {
        /** @description The team whose customer this is. Omit it for the record that applies in every team. */
        team?: string;
      };
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['CustomerChange'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['CustomerView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showOrganization: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['OrganizationView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  updateOrganization: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['OrganizationChange'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['OrganizationView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listTags: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['TagPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createTags: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewTag'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['TagView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showTags: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['TagView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  deleteTags: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['TagView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  updateTags: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['TagChange'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['TagView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listProviderBudgets: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ProviderBudgetPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createProviderBudgets: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewProviderBudget'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ProviderBudgetView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showProviderBudgets: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ProviderBudgetView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  deleteProviderBudgets: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ProviderBudgetView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  updateProviderBudgets: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['ProviderBudgetChange'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ProviderBudgetView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  reportUsage: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
        /**
         * @description Any of `team`, `key`, `model`, `tag`, `user`, `end_user`, `provider`, `target_model` and one of `hour`, `day` and
         *     `month`, with commas between them.
         */
        group_by?: string;
        /** @description `only` selects the requests that have no tag. `include` adds them to a report by tag, as the group null. */
        untagged?: 'only' | 'include';
        /** @description The response's format. A CSV report contains every group and is not paginated. */
        format?: 'json' | 'csv';
        /** @description The start of the range, inclusive: a date, which starts at midnight UTC, or a time with its zone. */
        from?: string;
        /** @description The end of the range, exclusive. */
        to?: string;
        /** @description A team's name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
        team?: string;
        key_id?: string;
        /** @description The model as clients named it. */
        model?: string;
        tag?: string;
        /** @description A user's id. */
        user?: string;
        end_user?: string;
        /** @description The provider of a request's last attempt, or of any attempt that was billed. */
        provider?: string;
        /** @description The model that the provider was asked for. */
        target_model?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['UsageView'];
          'text/csv': string;
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  teamsUsage: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ReportTeamPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  seriesUsage: {
    parameters: {
      query: {
        /** @description The start of the range, which is rounded down to a whole step. */
        from: string;
        /** @description The end of the range, which is rounded up to a whole step. The default is now. */
        to?: string;
        /** @description The length of each step. A series can have at most 200 steps. */
        step: 'minute' | 'hour' | 'day';
        /** @description A team's name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
        team?: string;
        key_id?: string;
        /** @description The model as clients named it. */
        model?: string;
        tag?: string;
        /** @description A user's id. */
        user?: string;
        end_user?: string;
        /** @description The provider of a request's last attempt, or of any attempt that was billed. */
        provider?: string;
        /** @description The model that the provider was asked for. */
        target_model?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['SeriesView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listRequests: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
        outcome?: 'ok' | 'error' | 'cancelled';
        status?: number;
        endpoint?: string;
        cache?: 'hit' | 'miss';
        client_request_id?: string;
        /** @description Part of the model's name as clients gave it, in any case. */
        model_contains?: string;
        /** @description Selects requests with a failed attempt, even if another succeeded. `provider` and `target_model` apply to it. */
        attempt?: 'failed';
        /** @description The `next_since` of an earlier response. Selects the requests that have been stored since, and a few from before. */
        since?: string;
        /** @description The start of the range, inclusive: a date, which starts at midnight UTC, or a time with its zone. */
        from?: string;
        /** @description The end of the range, exclusive. */
        to?: string;
        /** @description A team's name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
        team?: string;
        key_id?: string;
        /** @description The model as clients named it. */
        model?: string;
        tag?: string;
        /** @description A user's id. */
        user?: string;
        end_user?: string;
        /** @description The provider of a request's last attempt, or of any attempt that was billed. */
        provider?: string;
        /** @description The model that the provider was asked for. */
        target_model?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['RequestPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showRequests: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['RequestView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  costRequests: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['CostView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  contentRequests: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ContentView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  reportRefusals: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
        /** @description The start of the range, which is rounded down to a whole hour. The default is the start of the retention. */
        from?: string;
        /** @description The end of the range, which is rounded up to a whole hour. The default is now. */
        to?: string;
        /** @description The name of the team whose requests were refused. */
        team?: string;
        key_id?: string;
        /** @description A user's id. */
        user?: string;
        /** @description The account that refused, such as `team:search`. */
        account?: string;
        /** @description The error's code, such as `insufficient_quota`. */
        reason?: string;
        /**
         * @description Any of `team`, `key`, `user`, `account`, `reason` and one of `hour` and `day`, with commas between them. The
         *     default is `account,reason`.
         */
        group_by?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['RefusalsView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listRepricings: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['RepricingPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createRepricings: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewRepricing'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['RepricingView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showRepricings: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['RepricingView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listAdjustments: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
        from?: string;
        to?: string;
        team?: string;
        key_id?: string;
        /** @description A user's id. */
        user?: string;
        customer?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['AdjustmentPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createAdjustments: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewAdjustment'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['CreatedAdjustment'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listAudit: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
        /** @description A team's name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
        team?: string;
        target?: string;
        /** @description A key's id, or a person's identifier with or without `user:`. */
        actor?: string;
        action?: string;
        /** @description Part of the actor or the target, or of the current name or address of the key or the user that either is. */
        search?: string;
        /** @description The start of the range, which is included. */
        from?: string;
        /** @description The end of the range, which is not included. */
        to?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['AuditPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listBudgets: {
    parameters: {
      query?: {
        team?: string;
        /** @description The number of budgets to return, most used first. */
        limit?: number;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['BudgetList'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  purgeCache: {
    parameters: {
      query?: {
        team?: string;
        /** @description Purges this key's cache. A key in a team shares the team's cache, so the whole team's cache is purged. */
        key_id?: string;
        /** @description Purges this model's cache for every team. A name that matches a wildcard purges all of the wildcard's models. */
        model?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['PurgeView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listModels: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ModelPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createModels: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewModel'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ModelView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showModels: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ModelView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  deleteModels: {
    parameters: {
      query?: {
        /** @description If given, the request is refused unless this is still the entry's `version`. */
        if_version?: number;
      };
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ModelView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  updateModels: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['ModelChange'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ModelView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  testModels: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['ModelTest'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ModelTestView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listTargetErrors: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['TargetErrorsList'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listProviders: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ProviderPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createProviders: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewProvider'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ProviderView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showProviders: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ProviderView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  deleteProviders: {
    parameters: {
      query?: {
        /** @description If given, the request is refused unless this is still the entry's `version`. */
        if_version?: number;
      };
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ProviderView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  updateProviders: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['ProviderChange'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ProviderView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  typesProviders: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ProviderTypeList'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  testProviders: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['ProviderTest'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ProviderTestView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listMcpServers: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['McpServerPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createMcpServers: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewMcpServer'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['McpServerView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showMcpServers: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['McpServerView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  deleteMcpServers: {
    parameters: {
      query?: {
        /** @description If given, the request is refused unless this is still the entry's `version`. */
        if_version?: number;
      };
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['McpServerView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  updateMcpServers: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        name: string;
      };
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['McpServerChange'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['McpServerView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  testMcpServers: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['McpServerTest'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['McpServerTestView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listDrains: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['DrainList'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createDrains: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewDrain'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['DrainList'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  deleteDrains: {
    parameters: {
      query: {
        provider: string;
        /** @description The provider's name for the model. Without it, all of the provider's targets are meant. */
        model?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['DrainList'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  versionsCatalog: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['VersionPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  rollBackCatalog: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewRollback'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['RollbackView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  exportCatalog: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/yaml': string;
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showEncryption: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['EncryptionView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  rotateEncryption: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['EncryptionView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listLearnedRules: {
    parameters: {
      query?: {
        provider?: string;
        /** @description The model that the provider is asked for. */
        model?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['LearnedRuleList'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  forgetLearnedRules: {
    parameters: {
      query?: {
        provider?: string;
        /** @description The model that the provider is asked for. */
        model?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['ForgottenView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  documentOpenApi: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': Record<string, unknown>;
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  optionsSignIn: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['SignInOptions'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createSignIn: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['MasterKeySignIn'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['MeView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  deleteSignIn: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      204: {
        headers: {
          [name: string]: unknown;
        };
        content?: never;
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  startOidc: {
    parameters: {
      query?: {
        /** @description The console page to open after signing in. */
        next?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      303: {
        headers: {
          [name: string]: unknown;
        };
        content?: never;
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  finishOidc: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      303: {
        headers: {
          [name: string]: unknown;
        };
        content?: never;
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  showMe: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['MeView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  updateMe: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['SeatChoice'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['MeView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listLogins: {
    parameters: {
      query?: {
        /** @description A user's id. Only an admin can name another user. */
        user?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['LoginList'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  createLogins: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['NewLogin'];
      };
    };
    responses: {
      /** @description Done */
      201: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['LoginApproval'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  revokeLogins: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        id: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['LoginView'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  loginTerminal: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['LoginRedemption'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['RedeemedLogin'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  tokenTerminal: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['LoginSecret'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['LoginToken'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  logoutTerminal: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['LoginSecret'];
      };
    };
    responses: {
      /** @description Done */
      204: {
        headers: {
          [name: string]: unknown;
        };
        content?: never;
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  callPlayground: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['Trial'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'text/event-stream': string;
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  listMcpConnections: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
        /** @description Only the connections to the server with this name. */
        server?: string;
        /** @description Only the connections of the user with this id. */
        user?: string;
      };
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['McpConnectionPage'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  mineMcpConnections: {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['OwnMcpConnectionList'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  startMcpConnections: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        server: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['McpAuthorization'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  finishMcpConnections: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        server: string;
      };
      cookie?: never;
    };
    requestBody: {
      content: {
        'application/json': components['schemas']['McpAuthorizationResponse'];
      };
    };
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['OwnMcpConnectionList'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
  disconnectMcpConnections: {
    parameters: {
      query?: never;
      header?: never;
      path: {
        server: string;
        user: string;
      };
      cookie?: never;
    };
    requestBody?: never;
    responses: {
      /** @description Done */
      200: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['McpDisconnection'];
        };
      };
      /** @description Refused */
      default: {
        headers: {
          [name: string]: unknown;
        };
        content: {
          'application/json': components['schemas']['Refusal'];
        };
      };
    };
  };
}
