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
     * @description Needs at least the role `viewer`.
     */
    get: operations['listKeys'];
    put?: never;
    /**
     * Create a key
     * @description Needs at least the role `team_admin`.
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
     * @description Needs at least the role `viewer`.
     */
    get: operations['showKeys'];
    put?: never;
    post?: never;
    /**
     * Revoke a key
     * @description Needs at least the role `team_admin`.
     */
    delete: operations['revokeKeys'];
    options?: never;
    head?: never;
    /**
     * Change a key
     * @description Needs at least the role `team_admin`.
     */
    patch: operations['updateKeys'];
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
     * @description Needs at least the role `team_admin`.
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
  '/admin/v1/usage': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Report usage and cost from the ledger
     * @description Needs at least the role `viewer`.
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
  '/admin/v1/usage/series': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * Show traffic, cost and latency over time
     * @description Needs at least the role `viewer`.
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
     * @description Needs at least the role `viewer`.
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
     * @description Needs at least the role `viewer`.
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
     * @description Needs at least the role `viewer`.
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
  '/admin/v1/audit': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * List changes to keys and teams, newest first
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
     * List the budgets of teams and keys, most used first
     * @description Needs at least the role `viewer`.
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
     * @description Needs at least the role `viewer`.
     */
    get: operations['listModels'];
    put?: never;
    post?: never;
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
     * @description Needs at least the role `viewer`.
     */
    get: operations['showMe'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    /**
     * Switch the session to another of its roles
     * @description Needs at least the role `viewer`.
     */
    patch: operations['updateMe'];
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
     * @description Needs at least the role `team_admin`.
     */
    post: operations['callPlayground'];
    delete?: never;
    options?: never;
    head?: never;
    patch?: never;
    trace?: never;
  };
}
export type webhooks = Record<string, never>;
export interface components {
  schemas: {
    BudgetView: {
      usd: number;
      /** @enum {string} */
      period: 'day' | 'week' | 'month' | 'total';
      alerts: number[];
      /** @description The spend in the current period, according to the ledger. */
      spent_usd: number;
      /** @description Present while the ledger is storing a backlog of requests, which `spent_usd` leaves out. */
      spent_incomplete?: boolean;
      resets_at: string | null;
    };
    KeyView: {
      /** @description The key's id. A key from the config uses its name as its id. */
      id: string;
      name: string;
      /** @description The last characters of the key's secret. */
      hint: string | null;
      /** @enum {string} */
      status: 'blocked' | 'active' | 'expired' | 'revoked';
      team: string | null;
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
       * @description A key or a team from the config cannot be changed through the admin API.
       * @enum {string}
       */
      source: 'api' | 'config';
      models: string[] | null;
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
      budget: components['schemas']['BudgetView'] | null;
      blocked: boolean;
      guardrails: string[];
      metadata: {
        [key: string]: unknown;
      };
      created_at: string | null;
    };
    KeyPage: {
      data: components['schemas']['KeyView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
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
    };
    NewKey: {
      /** @description A display name, which need not be unique. */
      name: string;
      /** @description The name of an existing team. */
      team?: string | null;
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
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
      guardrails?: string[] | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
    };
    KeyWithSecret: {
      /** @description The key's id. A key from the config uses its name as its id. */
      id: string;
      name: string;
      /** @description The last characters of the key's secret. */
      hint: string | null;
      /** @enum {string} */
      status: 'blocked' | 'active' | 'expired' | 'revoked';
      team: string | null;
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
       * @description A key or a team from the config cannot be changed through the admin API.
       * @enum {string}
       */
      source: 'api' | 'config';
      models: string[] | null;
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
      budget: components['schemas']['BudgetView'] | null;
      blocked: boolean;
      guardrails: string[];
      metadata: {
        [key: string]: unknown;
      };
      created_at: string | null;
      /** @description The secret, which is shown only in this response and is not stored. */
      key: string;
    };
    KeyChange: {
      name?: string;
      /** @description The name of an existing team. */
      team?: string | null;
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
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
      guardrails?: string[] | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
    };
    Rotation: {
      /**
       * @description How long the old secret keeps working, such as `1h` or `7d`. Older secrets keep their own grace periods. `0s` ends them all at once.
       * @default 24h
       */
      grace?: string;
    };
    TeamView: {
      name: string;
      weight: number;
      log_content: boolean;
      /**
       * @description A key or a team from the config cannot be changed through the admin API.
       * @enum {string}
       */
      source: 'api' | 'config';
      models: string[] | null;
      rpm: number | null;
      tpm: number | null;
      rpd: number | null;
      tpd: number | null;
      max_concurrent: number | null;
      budget: components['schemas']['BudgetView'] | null;
      blocked: boolean;
      guardrails: string[];
      metadata: {
        [key: string]: unknown;
      };
      created_at: string | null;
    };
    TeamPage: {
      data: components['schemas']['TeamView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    NewTeam: {
      /** @description Up to 64 letters, digits, dots, dashes, underscores and at signs. A team cannot be renamed. */
      name: string;
      /** @description The team's share of a provider's quota while other teams are also waiting for it. The default is 1. */
      weight?: number | null;
      /** @description If true, the team's prompts and responses are stored. */
      log_content?: boolean | null;
      /** @description Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
      models?: string[] | null;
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
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
      guardrails?: string[] | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
    };
    TeamChange: {
      /** @description The team's share of a provider's quota while other teams are also waiting for it. The default is 1. */
      weight?: number | null;
      /** @description If true, the team's prompts and responses are stored. */
      log_content?: boolean | null;
      /** @description Model names or patterns, which need not exist yet. Null allows all models, and an empty list allows none. */
      models?: string[] | null;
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
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description If true, every request is refused with a 403. */
      blocked?: boolean | null;
      /** @description Guardrail names from the config, or `pii` and `secrets`. Only an admin can remove a guardrail that an admin set. */
      guardrails?: string[] | null;
      /** @description Any data of your own. An update replaces the whole object. */
      metadata?: {
        [key: string]: unknown;
      } | null;
    };
    UsageGroup: {
      /** @description The start of the group's hour, day or month, in UTC. */
      time?: string;
      team?: string | null;
      key_id?: string;
      key_name?: string;
      model?: string;
      tag?: string;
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
    };
    UsageView: {
      /** @description Requests that other replicas finished after this time may be missing. Null if there are no other replicas. */
      complete_until: string | null;
      /** @description Empty without `group_by`. */
      data: components['schemas']['UsageGroup'][];
      next_cursor: string | null;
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
    };
    SeriesPoint: {
      /** @description The start of the step. */
      time: string;
      /** @description The number of requests that the percentiles are computed from. */
      timed_requests: number;
      /** @description The number of requests in steps whose latencies are no longer known. The percentiles leave those steps out. */
      untimed_requests: number;
      latency_p50_ms: number | null;
      latency_p95_ms: number | null;
      /** @description The median time to the first token, which only streams have. */
      first_token_p50_ms: number | null;
      first_token_p95_ms: number | null;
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
    };
    SeriesView: {
      /** @description Requests that other replicas finished after this time may be missing. Null if there are no other replicas. */
      complete_until: string | null;
      /** @description Every step, oldest first, even if it has no request. */
      data: components['schemas']['SeriesPoint'][];
      /** @description The number of requests that the percentiles are computed from. */
      timed_requests: number;
      /** @description The number of requests in steps whose latencies are no longer known. The percentiles leave those steps out. */
      untimed_requests: number;
      latency_p50_ms: number | null;
      latency_p95_ms: number | null;
      /** @description The median time to the first token, which only streams have. */
      first_token_p50_ms: number | null;
      first_token_p95_ms: number | null;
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
      provider_request_id?: string;
      /** @description The kinds of repair that this attempt was sent with, after the same target had refused the request. */
      repairs?: string[];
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
      on: 'output' | 'input';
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
      reason: 'unsuited' | 'breaker_open' | 'resting' | 'quota_reached' | 'budget_reserved' | 'attempts_spent';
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
    };
    RequestPage: {
      data: components['schemas']['RequestView'][];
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
    ContentView: {
      id: string;
      /** @description The request's JSON, after any changes by guardrails. */
      prompt: string | null;
      /** @description The text of the response that the client received. */
      answer: string | null;
      /** @description True if the prompt was too long, so that its middle is left out. */
      prompt_cut: boolean;
      answer_cut: boolean;
    };
    AuditView: {
      id: number;
      time: string;
      /** @description The id of the key that made the change, or `user:` followed by the person's identifier. */
      actor: string;
      /** @description The kind of change, such as `key.create` or `team.update`. */
      action: string;
      /** @description A key's id or a team's name. */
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
      usd: number;
      /** @enum {string} */
      period: 'day' | 'week' | 'month' | 'total';
      alerts: number[];
      /** @description The spend in the current period, according to the ledger. */
      spent_usd: number;
      /** @description Present while the ledger is storing a backlog of requests, which `spent_usd` leaves out. */
      spent_incomplete?: boolean;
      resets_at: string | null;
      /** @enum {string} */
      kind: 'key' | 'team';
      /** @description A key's id or a team's name. */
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
      in_flight: number;
      /** @description The number of requests that are waiting for capacity under the target's quota. */
      queued: number;
      /** @description The recent average latency of non-streaming responses. */
      latency_ms: number | null;
      /** @description The recent average time to a stream's first content. */
      first_token_ms: number | null;
    };
    ModelView: {
      name: string;
      aliases: string[];
      strategy: string;
      fallbacks: string[];
      targets: components['schemas']['TargetView'][];
    };
    ModelPage: {
      data: components['schemas']['ModelView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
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
      role: 'admin' | 'viewer' | 'team_admin';
      team: string | null;
    };
    MeView: {
      /** @description The principal's id, as it appears in the audit trail and the ledger. */
      id: string;
      name: string;
      /** @enum {string} */
      method: 'key' | 'master_key' | 'oidc';
      /** @description Every role that the principal may switch to, including the current one. */
      seats: components['schemas']['Seat'][];
      /** @description With a session cookie, every request other than a GET must send this token in the header `x-sluice-csrf`. */
      csrf_token: string | null;
      /** @description When the session expires. */
      expires_at: string | null;
      /** @enum {string} */
      role: 'admin' | 'viewer' | 'team_admin';
      team: string | null;
    };
    SeatChoice: {
      /** @enum {string} */
      role: 'admin' | 'viewer' | 'team_admin' | null;
      team?: string | null;
    };
    Trial: {
      model: string;
      prompt: string;
      system?: string;
      max_tokens?: number;
      temperature?: number;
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
        include_revoked?: boolean;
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
  reportUsage: {
    parameters: {
      query?: {
        /** @description The maximum number of items on a page. */
        limit?: number;
        /** @description The `next_cursor` of the previous page. */
        cursor?: string;
        /** @description Any of `team`, `key`, `model`, `tag` and one of `hour`, `day` and `month`, with commas between them. */
        group_by?: string;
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
        end_user?: string;
        client_request_id?: string;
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
        actor?: string;
        action?: string;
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
}
