/**
 * The reasons why settings are not applied. Each completes "not applied, because ...", and the first matching pattern
 * wins.
 */
export type Reasons = readonly (readonly [names: RegExp, reason: string])[];

const ADAPTS = 'a request is always adapted to its provider when it is translated';
const BUDGETS = 'Sluice has no default or budget of that kind. Nothing enforces this one';
const RETRIES = 'the kind of failure decides what is retried and what starts a cooldown. See docs/routing.md';
const ONE_PROCESS = 'Sluice is one process. Run more replicas for more cores';
const CONSOLE_SIGN_IN = "Sluice's console has its own sign-in. See docs/console.md";
const OWN_TABLES = 'Sluice keeps its own tables, in the schema sluice, and manages its own connections';
const MISSING = 'Sluice has nothing like it';

export const DEPLOYMENT_REASONS: Reasons = [
  [/^modify_params$/, 'only the setting in litellm_settings is read, as in LiteLLM'],
  [/^(?:cooldown_time|allowed_fails|retry_policy|retry_strategy)$/, 'only the setting in router_settings is read'],
  [/^(?:tags|tag_regex)$/, 'Sluice does not route by tag'],
  [/^guardrails$/, "Sluice has guardrails of its own, and LiteLLM's do not run"],
  [/^merge_reasoning_content_in_choices$/, 'reasoning always stays apart from the content'],
  [/^(?:supports_system_message|ensure_alternating_roles|\w+_continue_message)$/, ADAPTS],
  [/^configurable_clientside_auth_params$/, "no request can change a provider's URL or credentials"],
  [/^aws_session_name$/, 'Sluice names its own sessions'],
  [/^ssl_verify$/, 'certificates are always checked. Trust one with SSL_CERT_FILE'],
  [/^(?:cache|caching|ttl|cache_key)$/, 'only litellm_settings turns the cache on or off'],
  [/cost/, 'Sluice has no price of that kind'],
  [/^(?:metadata|region_name|allowed_model_region|use_in_pass_through|use_litellm_proxy|hf_model_name)$/, MISSING],
  [/^(?:roles|\w+_prompt_value|[be]os_token|prompt_(?:id|version|variables|label)|no-log|verbose)$/, MISSING],
  [/^(?:cache_control_injection_points|vector_store_ids|mock_\w+|model_info|auto_router_\w+)$/, MISSING],
  [/^(?:force_timeout|fastest_response|enable_json_schema_validation|context_window_fallback_dict)$/, MISSING],
];

export const SETTING_REASONS: Reasons = [
  [/budget|^default_(?:end_user|team)_(?:params|settings)$/, BUDGETS],
  [/^timezone$/, 'budget periods follow UTC'],
  [/^(?:retry_after|retry_policy|model_group_retry_policy|allowed_fails_policy)$/, RETRIES],
  [/^routing_strategy_args$/, 'the strategies here take no arguments'],
  [/^supported_db_objects$/, 'every stored model is served'],
  [/^(?:database_|proxy_batch_write_at|disable_prisma|use_redis_transaction)/, OWN_TABLES],
  [/^disable_(?:spend|error)_(?:logs|updates)$/, 'every request has its row in the ledger'],
  [/^allow_requests_on_db_unavailable$/, 'known keys always work while the database is down, and unknown ones never'],
  [/^redact_\w+$/, "prompts are never logged, unless a team's log_content is set"],
  [/^store_prompts_in_spend_logs$/, 'prompts are logged only for a team whose log_content is set'],
  [/health_check/, 'real requests show which targets are healthy, and only /health makes test calls'],
  [/^alert/, 'budget alerts go to SLUICE_ALERT_WEBHOOK_URL, and the rest come from metrics'],
  [/^(?:set_verbose|debug|detailed_debug)$/, 'the log has one line for each request, and no debug level'],
  [/^custom_provider_map$/, 'Sluice runs no Python'],
  [/^s3_(?!callback_params)/, 'the S3 export has no such option. See docs/exports.md'],
  [/callback|^langfuse_|^prometheus_|^otel$/, 'the exports have only the options in docs/exports.md'],
  [/^litellm_jwtauth$/, 'Sluice checks JWTs in its own way. See docs/keys.md'],
  [/^(?:ui_|custom_sso|auto_redirect_ui|default_team_disabled)/, CONSOLE_SIGN_IN],
  [/^pass_through_endpoints$/, "Sluice's raw routes are for providers only. See docs/other-routes.md"],
  [/^forward_/, 'only the headers that a dialect defines go on to a provider'],
  [/^(?:key_management_|use_google_kms|use_azure_key_vault)/, 'secrets come only from the environment'],
  [/^(?:litellm_license|telemetry)$/, 'Sluice needs no licence and sends no telemetry'],
  [/^namespace$/, "the names of Sluice's keys there always start with sluice"],
  [/^vertex_ai_safety_settings$/, 'no deployment that is served generates text'],
  [/^num_workers$/, ONE_PROCESS],
  [/^(?:mcp_|search_tools|vector_store|agent_list|assistant_settings|finetune_settings|files_settings)/, MISSING],
  [/^(?:\w+_model|public_routes|use_x_forwarded_for|max_connections)$/, MISSING],
];

export const VARIABLE_REASONS: Reasons = [
  [/^NUM_WORKERS$/, ONE_PROCESS],
  [/^(?:UI_USERNAME|UI_PASSWORD|PROXY_BASE_URL|(?:GENERIC|GOOGLE|MICROSOFT)_CLIENT_ID)$/, CONSOLE_SIGN_IN],
  [/^(?:DATABASE_SCHEMA|DISABLE_SCHEMA_UPDATE)$/, OWN_TABLES],
  [/^LITELLM_SALT_KEY$/, 'only "sluice import litellm" reads it. Sluice encrypts under SLUICE_ENCRYPTION_KEY'],
  [/^SEPARATE_HEALTH_(?:APP|PORT)$/, 'the probes are on the main port. Point them there'],
  [/^IAM_TOKEN_DB_AUTH$/, 'Sluice signs in to PostgreSQL only with what its URL holds'],
];

export function reasonFor(reasons: Reasons, name: string): string | undefined {
  return reasons.find(([names]) => names.test(name))?.[1];
}
