{{- /* This template validates the values for which the JSON schema cannot give a helpful error message. */}}
{{- $stores := and .Values.database.secret .Values.valkey.secret }}
{{- if and (include "sluice.several" .) (not $stores) }}
  {{- fail "More than one replica needs PostgreSQL and Valkey, or each would have its own keys, limits and ledger. Set database.secret and valkey.secret." }}
{{- end }}
{{- if and (ne (toString (.Values.workers | default 1)) "1") (not $stores) }}
  {{- fail "More than one worker needs PostgreSQL and Valkey, since each worker is a replica. Set database.secret and valkey.secret." }}
{{- end }}
{{- if and (not .Values.persistence.enabled) (not $stores) }}
  {{- fail "Without a volume, keys and the ledger would be lost at each restart, and a rollout runs two replicas at once. Set database.secret and valkey.secret, or leave persistence.enabled on." }}
{{- end }}
{{- if gt (int .Values.autoscaling.minReplicas) (int .Values.autoscaling.maxReplicas) }}
  {{- fail "autoscaling.minReplicas is above autoscaling.maxReplicas." }}
{{- end }}
{{- if and .Values.config .Values.existingConfigMap }}
  {{- fail "config and existingConfigMap are both set. Keep one." }}
{{- end }}
{{- if and .Values.httpRoute.enabled (not .Values.httpRoute.parentRefs) }}
  {{- fail "httpRoute.parentRefs must name a Gateway." }}
{{- end }}

{{- $fixed := "the chart sets it, and its probes and volumes depend on that" }}
{{- $tls := "use tls.secret, which also makes the probes use HTTPS" }}
{{- $owned := dict
  "HOST" "the image listens on every address"
  "PORT" "use service.port"
  "SLUICE_WORKERS" "use workers"
  "NUM_WORKERS" "use workers"
  "SLUICE_DATA_DIR" $fixed
  "SLUICE_CONFIG" "use config or existingConfigMap"
  "SLUICE_CONFIG_INLINE" "use config or existingConfigMap"
  "SLUICE_DRAIN_DELAY" "use shutdown.delaySeconds, which also sets the grace period"
  "SLUICE_DRAIN_TIMEOUT" "use shutdown.timeoutSeconds, which also sets the grace period"
  "SLUICE_FLUSH_TIMEOUT" "use shutdown.flushSeconds, which also sets the grace period"
  "SLUICE_TLS_CERT_FILE" $tls
  "SLUICE_TLS_KEY_FILE" $tls
  "SSL_CERTFILE_PATH" $tls
  "SSL_KEYFILE_PATH" $tls
  "DATABASE_URL" "use database.secret"
  "REDIS_URL" "use valkey.secret" }}
{{- $names := keys .Values.env }}
{{- range .Values.extraEnv }}{{ $names = append $names .name }}{{ end }}
{{- range without $names "HOST" }}
  {{- if hasKey $owned . }}{{ fail (printf "The variable %s cannot be set here: %s." . (get $owned .)) }}{{ end }}
{{- end }}
{{- $config := ternary (fromYaml (toString .Values.config)) .Values.config (kindIs "string" .Values.config) }}
{{- if and (kindIs "map" $config) (kindIs "map" (get $config "settings")) }}
  {{- range $key, $_ := $config.settings }}
    {{- with get $owned (upper $key) | default (get $owned (printf "SLUICE_%s" (upper $key))) }}
      {{- fail (printf "config.settings.%s cannot be set here: %s." $key .) }}
    {{- end }}
  {{- end }}
{{- end }}
