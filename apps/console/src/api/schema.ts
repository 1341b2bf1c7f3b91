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
     * Sum the ledger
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
     * Show how a request's cost was reached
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
     * Show a request's prompt and answer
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
     * List the budgets of teams and keys, fullest first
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
     * List models, with their targets' prices and breakers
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
  '/admin/v1/openapi.json': {
    parameters: {
      query?: never;
      header?: never;
      path?: never;
      cookie?: never;
    };
    /**
     * This document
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
     * Show the ways to sign in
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
     * Send a browser to the identity provider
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
     * Take a browser back from the identity provider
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
     * Show who is calling
     * @description Needs at least the role `viewer`.
     */
    get: operations['showMe'];
    put?: never;
    post?: never;
    delete?: never;
    options?: never;
    head?: never;
    /**
     * Take another of a sign-in's seats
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
     * Call a model as the caller, and stream its answer as Chat Completions does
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
      /** @description In this period, by the ledger. */
      spent_usd: number;
      /** @description Present while the ledger is storing a backlog of requests, which `spent_usd` leaves out. */
      spent_incomplete?: boolean;
      resets_at: string | null;
    };
    KeyView: {
      /** @description For a key from the config, its name. */
      id: string;
      name: string;
      /** @description The last characters of its secret. */
      hint: string | null;
      /** @enum {string} */
      status: 'blocked' | 'active' | 'expired' | 'revoked';
      team: string | null;
      /** @enum {string|null} */
      role: 'admin' | 'viewer' | 'team_admin' | null;
      raw_providers: string[];
      expires_at: string | null;
      revoked_at: string | null;
      /** @description Until when the secret that it had before its last rotation works. */
      previous_key_expires_at: string | null;
      /** @description When each old secret that still works will stop, the latest rotation's first. There can be 5. */
      old_keys_expire_at: string[];
      /**
       * @description One from the config is read-only here.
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
       * @description By the calendar in UTC. A week starts on Monday.
       * @enum {string}
       */
      period: 'day' | 'week' | 'month' | 'total';
      /** @description The percentages at which to raise an alert. The default is 80. */
      alerts?: number[];
    };
    NewKey: {
      /** @description For people. It need not be unique. */
      name: string;
      /** @description The name of a team, which must exist. */
      team?: string | null;
      /**
       * @description What it may do in the admin API. Only an admin can give one.
       * @enum {string|null}
       */
      role?: 'admin' | 'viewer' | 'team_admin' | null;
      /** @description The providers whose raw routes it may call. Only an admin can grant one. */
      raw_providers?: string[] | null;
      /** @description A date, which starts at midnight UTC, or a time with its zone. */
      expires_at?: string | null;
      /** @description Names or patterns, which need not exist yet. Null means all, and an empty list means none. */
      models?: string[] | null;
      /** @description Requests in any minute. */
      rpm?: number | null;
      /** @description Tokens in any minute. */
      tpm?: number | null;
      /** @description Requests in any 24 hours. */
      rpd?: number | null;
      /** @description Tokens in any 24 hours. */
      tpd?: number | null;
      /** @description Requests at once. */
      max_concurrent?: number | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Refuses every request with a 403. */
      blocked?: boolean | null;
      /** @description Names from the config, or `pii` and `secrets`. Only an admin can remove one that an admin set. */
      guardrails?: string[] | null;
      /** @description Yours to use. A change replaces all of it. */
      metadata?: {
        [key: string]: unknown;
      } | null;
    };
    KeyWithSecret: {
      /** @description For a key from the config, its name. */
      id: string;
      name: string;
      /** @description The last characters of its secret. */
      hint: string | null;
      /** @enum {string} */
      status: 'blocked' | 'active' | 'expired' | 'revoked';
      team: string | null;
      /** @enum {string|null} */
      role: 'admin' | 'viewer' | 'team_admin' | null;
      raw_providers: string[];
      expires_at: string | null;
      revoked_at: string | null;
      /** @description Until when the secret that it had before its last rotation works. */
      previous_key_expires_at: string | null;
      /** @description When each old secret that still works will stop, the latest rotation's first. There can be 5. */
      old_keys_expire_at: string[];
      /**
       * @description One from the config is read-only here.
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
      /** @description The secret. It is shown this once, and not stored. */
      key: string;
    };
    KeyChange: {
      name?: string;
      /** @description The name of a team, which must exist. */
      team?: string | null;
      /**
       * @description What it may do in the admin API. Only an admin can give one.
       * @enum {string|null}
       */
      role?: 'admin' | 'viewer' | 'team_admin' | null;
      /** @description The providers whose raw routes it may call. Only an admin can grant one. */
      raw_providers?: string[] | null;
      /** @description A date, which starts at midnight UTC, or a time with its zone. */
      expires_at?: string | null;
      /** @description Names or patterns, which need not exist yet. Null means all, and an empty list means none. */
      models?: string[] | null;
      /** @description Requests in any minute. */
      rpm?: number | null;
      /** @description Tokens in any minute. */
      tpm?: number | null;
      /** @description Requests in any 24 hours. */
      rpd?: number | null;
      /** @description Tokens in any 24 hours. */
      tpd?: number | null;
      /** @description Requests at once. */
      max_concurrent?: number | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Refuses every request with a 403. */
      blocked?: boolean | null;
      /** @description Names from the config, or `pii` and `secrets`. Only an admin can remove one that an admin set. */
      guardrails?: string[] | null;
      /** @description Yours to use. A change replaces all of it. */
      metadata?: {
        [key: string]: unknown;
      } | null;
    };
    Rotation: {
      /**
       * @description How long the old secret goes on working, such as `1h` or `7d`. Older secrets keep their own grace. `0s` ends them all at once.
       * @default 24h
       */
      grace?: string;
    };
    TeamView: {
      name: string;
      weight: number;
      log_content: boolean;
      /**
       * @description One from the config is read-only here.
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
      /** @description Up to 64 letters, digits, dots, dashes, underscores and at signs. It cannot be changed. */
      name: string;
      /** @description Its share of a provider's quota, when others are waiting too. The default is 1. */
      weight?: number | null;
      /** @description Stores its prompts and answers. */
      log_content?: boolean | null;
      /** @description Names or patterns, which need not exist yet. Null means all, and an empty list means none. */
      models?: string[] | null;
      /** @description Requests in any minute. */
      rpm?: number | null;
      /** @description Tokens in any minute. */
      tpm?: number | null;
      /** @description Requests in any 24 hours. */
      rpd?: number | null;
      /** @description Tokens in any 24 hours. */
      tpd?: number | null;
      /** @description Requests at once. */
      max_concurrent?: number | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Refuses every request with a 403. */
      blocked?: boolean | null;
      /** @description Names from the config, or `pii` and `secrets`. Only an admin can remove one that an admin set. */
      guardrails?: string[] | null;
      /** @description Yours to use. A change replaces all of it. */
      metadata?: {
        [key: string]: unknown;
      } | null;
    };
    TeamChange: {
      /** @description Its share of a provider's quota, when others are waiting too. The default is 1. */
      weight?: number | null;
      /** @description Stores its prompts and answers. */
      log_content?: boolean | null;
      /** @description Names or patterns, which need not exist yet. Null means all, and an empty list means none. */
      models?: string[] | null;
      /** @description Requests in any minute. */
      rpm?: number | null;
      /** @description Tokens in any minute. */
      tpm?: number | null;
      /** @description Requests in any 24 hours. */
      rpd?: number | null;
      /** @description Tokens in any 24 hours. */
      tpd?: number | null;
      /** @description Requests at once. */
      max_concurrent?: number | null;
      budget?: components['schemas']['BudgetInput'] | null;
      /** @description Refuses every request with a 403. */
      blocked?: boolean | null;
      /** @description Names from the config, or `pii` and `secrets`. Only an admin can remove one that an admin set. */
      guardrails?: string[] | null;
      /** @description Yours to use. A change replaces all of it. */
      metadata?: {
        [key: string]: unknown;
      } | null;
    };
    UsageGroup: {
      /** @description The start of its hour, day or month, in UTC. */
      time?: string;
      team?: string | null;
      key_id?: string;
      key_name?: string;
      model?: string;
      tag?: string;
      requests: number;
      /** @description Not counting those that the client gave up. */
      errors: number;
      /** @description Cached tokens included. */
      input_tokens: number;
      cache_read_tokens: number;
      cache_write_tokens: number;
      /** @description Reasoning included. */
      output_tokens: number;
      reasoning_tokens: number;
      /** @description Of what had a price. Null if something had none and nothing else cost anything. */
      cost_usd: number | null;
      /** @description Those whose usage the provider did not report. */
      estimated_requests: number;
      /** @description Those that used a model with no price. */
      unpriced_requests: number;
      cache_hits: number;
      /** @description What the answers to those hits cost when they were made. */
      saved_usd: number;
    };
    UsageView: {
      /** @description What other replicas answered after this time may be missing. It is null if there are no others. */
      complete_until: string | null;
      /** @description Empty without `group_by`. */
      data: components['schemas']['UsageGroup'][];
      next_cursor: string | null;
      requests: number;
      /** @description Not counting those that the client gave up. */
      errors: number;
      /** @description Cached tokens included. */
      input_tokens: number;
      cache_read_tokens: number;
      cache_write_tokens: number;
      /** @description Reasoning included. */
      output_tokens: number;
      reasoning_tokens: number;
      /** @description Of what had a price. Null if something had none and nothing else cost anything. */
      cost_usd: number | null;
      /** @description Those whose usage the provider did not report. */
      estimated_requests: number;
      /** @description Those that used a model with no price. */
      unpriced_requests: number;
      cache_hits: number;
      /** @description What the answers to those hits cost when they were made. */
      saved_usd: number;
    };
    SeriesPoint: {
      /** @description The start of its step. */
      time: string;
      /** @description How many requests the times come from. */
      timed_requests: number;
      /** @description The requests in steps whose times are no longer known. The percentiles leave those steps out. */
      untimed_requests: number;
      latency_p50_ms: number | null;
      latency_p95_ms: number | null;
      /** @description Of streams. */
      first_token_p50_ms: number | null;
      first_token_p95_ms: number | null;
      requests: number;
      /** @description Not counting those that the client gave up. */
      errors: number;
      /** @description Cached tokens included. */
      input_tokens: number;
      cache_read_tokens: number;
      cache_write_tokens: number;
      /** @description Reasoning included. */
      output_tokens: number;
      reasoning_tokens: number;
      /** @description Of what had a price. Null if something had none and nothing else cost anything. */
      cost_usd: number | null;
      /** @description Those whose usage the provider did not report. */
      estimated_requests: number;
      /** @description Those that used a model with no price. */
      unpriced_requests: number;
      cache_hits: number;
      /** @description What the answers to those hits cost when they were made. */
      saved_usd: number;
    };
    SeriesView: {
      /** @description What other replicas answered after this time may be missing. It is null if there are no others. */
      complete_until: string | null;
      /** @description Every step, oldest first, even if it has no request. */
      data: components['schemas']['SeriesPoint'][];
      /** @description How many requests the times come from. */
      timed_requests: number;
      /** @description The requests in steps whose times are no longer known. The percentiles leave those steps out. */
      untimed_requests: number;
      latency_p50_ms: number | null;
      latency_p95_ms: number | null;
      /** @description Of streams. */
      first_token_p50_ms: number | null;
      first_token_p95_ms: number | null;
      requests: number;
      /** @description Not counting those that the client gave up. */
      errors: number;
      /** @description Cached tokens included. */
      input_tokens: number;
      cache_read_tokens: number;
      cache_write_tokens: number;
      /** @description Reasoning included. */
      output_tokens: number;
      reasoning_tokens: number;
      /** @description Of what had a price. Null if something had none and nothing else cost anything. */
      cost_usd: number | null;
      /** @description Those whose usage the provider did not report. */
      estimated_requests: number;
      /** @description Those that used a model with no price. */
      unpriced_requests: number;
      cache_hits: number;
      /** @description What the answers to those hits cost when they were made. */
      saved_usd: number;
    };
    CostLine: {
      /**
       * @description A key of a price, such as `input` or `audio_output`, or a hosted tool, such as `web_search`. `provider_charge` is
       *     the cost that the response stated, and `other` is what the ledger's counts do not explain.
       */
      item: string;
      /** @description Tokens, or what the item names. No two lines count the same token. */
      quantity: number | null;
      /** @description For a million of them. */
      usd_per_million: number | null;
      cost_usd: number;
      /** @description The model that used it, unless that is the attempt's own. */
      model?: string;
      /** @description True if it has no rate. Tokens are then counted at an ordinary rate, and anything else at nothing. */
      unpriced?: boolean;
    };
    AttemptView: {
      provider: string;
      /** @description The model that the provider was asked for. */
      model: string;
      /** @description `ok`, or whose fault the failure was. */
      outcome: string;
      /** @description The provider's HTTP status. */
      status: number | null;
      duration_ms: number;
      error_code?: string;
      provider_request_id?: string;
      input_tokens?: number;
      cache_read_tokens?: number;
      cache_write_tokens?: number;
      output_tokens?: number;
      reasoning_tokens?: number;
      usage_estimated?: boolean;
      cost_usd?: number | null;
      price_version?: string;
      /** @description If only some of its usage had a rate: what was counted against budgets. */
      partial_cost_usd?: number;
      /** @description Present unless its cost is only plain tokens at the standard rates. */
      cost_lines?: components['schemas']['CostLine'][];
    };
    GuardrailView: {
      name: string;
      /** @enum {string} */
      on: 'output' | 'input';
      /**
       * @description With `failed`, an outside check could not be made.
       * @enum {string}
       */
      outcome: 'blocked' | 'redacted' | 'recorded' | 'injected' | 'failed';
      /** @description How many of each kind of thing, or why the check failed. */
      found: {
        [key: string]: number;
      };
    };
    SkipView: {
      provider: string;
      model: string;
      /**
       * @description With `resting`, its provider had asked for a pause.
       * @enum {string}
       */
      reason: 'unsuited' | 'breaker_open' | 'resting' | 'quota_reached' | 'budget_reserved' | 'attempts_spent';
      /** @description For `unsuited`, what it could not take. */
      detail?: string;
      /** @description How many attempts had been made by then. */
      after_attempts: number;
    };
    RequestView: {
      id: string;
      /** @description When it arrived. */
      time: string;
      key_id: string;
      team: string | null;
      end_user: string | null;
      tags: string[];
      client_request_id: string | null;
      endpoint: string;
      /** @description As the client named it. */
      model: string;
      /** @description The wildcard that the name matched. */
      model_pattern: string | null;
      stream: boolean;
      /** @description A stream that failed after it began has 200 here, so go by `outcome`. */
      status: number;
      /** @enum {string} */
      outcome: 'cancelled' | 'ok' | 'error';
      error_code: string | null;
      error: string | null;
      duration_ms: number;
      first_token_ms: number | null;
      overhead_ms: number | null;
      /** @description Cached tokens included. Null if no provider used any. */
      input_tokens: number | null;
      cache_read_tokens: number | null;
      cache_write_tokens: number | null;
      /** @description Reasoning included. */
      output_tokens: number | null;
      reasoning_tokens: number | null;
      usage_estimated: boolean;
      /** @description If it is `unpriced`, only the part that was counted against budgets. */
      cost_usd: number | null;
      /** @description Some of its usage had no price. */
      unpriced: boolean;
      /** @description What had no rate, such as `image_generation` or `tier:priority`. Empty if the model has no price at all. */
      unpriced_items: string[];
      /** @description The tier that the provider used, unless it was the standard one. */
      service_tier: string | null;
      price_version: string | null;
      attempts: components['schemas']['AttemptView'][];
      /** @description It was a raw call, whose usage nobody can tell. */
      usage_unmeasured: boolean;
      /** @description The images, seconds, characters and hosted tool calls that it used. */
      units: {
        [key: string]: number;
      } | null;
      /** @enum {string|null} */
      cache: 'hit' | 'miss' | null;
      /** @description For a hit by meaning. */
      cache_similarity: number | null;
      /** @description What the cached answer took to make. */
      saved_usd: number | null;
      saved_tokens: number | null;
      /** @description Those that found or did something. */
      guardrails: components['schemas']['GuardrailView'][];
      /** @description For an embedding, a moderation or a job's bill: the request that caused it. */
      parent_id: string | null;
      /** @description The file, batch or stored response that it made. */
      object_id: string | null;
      /** @description The first 16. */
      skipped: components['schemas']['SkipView'][];
      /** @description What the last attempt's translation left out or changed. */
      dropped: string[];
      /** @description The cap on each choice that the gateway added, so that the response fits a budget. */
      token_cap: number | null;
    };
    RequestPage: {
      data: components['schemas']['RequestView'][];
      /** @description Null on the last page. */
      next_cursor: string | null;
    };
    Charge: {
      /** @description Its place among the request's attempts, from 1. */
      attempt: number;
      provider: string;
      model: string;
      /** @description Null if any of its usage had no rate. */
      cost_usd: number | null;
      /** @description If only some of its usage had a rate: what was counted against budgets. */
      partial_cost_usd: number | null;
      price_version: string | null;
      usage_estimated: boolean;
      /** @description They add up to its cost, or its partial cost. Null if it had no price, or the gateway no longer has that version of it. */
      lines: components['schemas']['CostLine'][] | null;
    };
    CostView: {
      /** @description If it is `unpriced`, only the part that was counted against budgets. */
      cost_usd: number | null;
      unpriced: boolean;
      /** @description Empty if no provider billed for it. */
      charges: components['schemas']['Charge'][];
    };
    ContentView: {
      id: string;
      /** @description The request's JSON, as guardrails left it. */
      prompt: string | null;
      /** @description The text that the client got. */
      answer: string | null;
      /** @description It was too long, and its middle is left out. */
      prompt_cut: boolean;
      answer_cut: boolean;
    };
    AuditView: {
      id: number;
      time: string;
      /** @description The id of the key that made the change, or `user:` and the person. */
      actor: string;
      /** @description Such as `key.create` or `team.update`. */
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
      /** @description In this period, by the ledger. */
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
      /** @description The share that is spent, which can pass 1. A budget of nothing has 1. */
      used: number;
    };
    BudgetList: {
      data: components['schemas']['HeldBudget'][];
    };
    PurgeView: {
      /** @description `all`, or `team:`, `key:` or `model:` and a name. */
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
      /** @description Null if none is known, or under a wildcard that leaves it to the list. */
      price: components['schemas']['PriceView'] | null;
      /**
       * @description Under a wildcard, the worst among its models.
       * @enum {string}
       */
      breaker: 'open' | 'closed' | 'half-open';
      in_flight: number;
      /** @description Requests that wait for room under its quota. */
      queued: number;
      /** @description Recent average time to a whole answer. */
      latency_ms: number | null;
      /** @description Recent average time to a stream's first content. */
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
      /** @description As the audit trail and the ledger name the caller. */
      id: string;
      name: string;
      /** @enum {string} */
      method: 'key' | 'oidc' | 'master_key';
      /** @description All that the caller may take, the present one included. */
      seats: components['schemas']['Seat'][];
      /** @description With a cookie, every method but GET needs this in the header `x-sluice-csrf`. */
      csrf_token: string | null;
      /** @description When the sign-in ends. */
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
        /** @description A name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
        team?: string;
        include_revoked?: boolean;
        /** @description The most items in one page. */
        limit?: number;
        /** @description The `next_cursor` of the page before. */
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
        /** @description The most items in one page. */
        limit?: number;
        /** @description The `next_cursor` of the page before. */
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
        /** @description The most items in one page. */
        limit?: number;
        /** @description The `next_cursor` of the page before. */
        cursor?: string;
        /** @description Any of `team`, `key`, `model`, `tag` and one of `hour`, `day` and `month`, with commas between them. */
        group_by?: string;
        /** @description CSV holds every group, and has no pages. */
        format?: 'json' | 'csv';
        /** @description Included. A date, which starts at midnight UTC, or a time with its zone. */
        from?: string;
        /** @description Not included. */
        to?: string;
        /** @description A name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
        team?: string;
        key_id?: string;
        /** @description As clients named it. */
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
        /** @description It is moved back to the start of its step. */
        from: string;
        /** @description It is moved on to the end of its step. The default is now. */
        to?: string;
        /** @description There can be 200 of them. */
        step: 'minute' | 'hour' | 'day';
        /** @description A name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
        team?: string;
        key_id?: string;
        /** @description As clients named it. */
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
        /** @description The most items in one page. */
        limit?: number;
        /** @description The `next_cursor` of the page before. */
        cursor?: string;
        outcome?: 'ok' | 'error' | 'cancelled';
        status?: number;
        endpoint?: string;
        cache?: 'hit' | 'miss';
        end_user?: string;
        client_request_id?: string;
        /** @description Included. A date, which starts at midnight UTC, or a time with its zone. */
        from?: string;
        /** @description Not included. */
        to?: string;
        /** @description A name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
        team?: string;
        key_id?: string;
        /** @description As clients named it. */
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
        /** @description The most items in one page. */
        limit?: number;
        /** @description The `next_cursor` of the page before. */
        cursor?: string;
        /** @description A name. An earlier team whose name has been reused is `name#1`, `name#2` and so on. */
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
        /** @description How many of the fullest to give. */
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
        /** @description A key in a team shares that team's cache, which is then purged. */
        key_id?: string;
        /** @description For every team. A name under a wildcard purges all of the wildcard. */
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
        /** @description The most items in one page. */
        limit?: number;
        /** @description The `next_cursor` of the page before. */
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
        /** @description The page of the console to go on to. */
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
