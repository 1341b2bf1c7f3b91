{{/* The resources' base name, truncated to leave room for the suffixes that this chart and a StatefulSet add. */}}
{{- define "sluice.name" -}}
{{- $name := ternary .Release.Name (printf "%s-sluice" .Release.Name) (contains "sluice" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "sluice.selector" -}}
app.kubernetes.io/name: sluice
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "sluice.labels" -}}
{{ include "sluice.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Renders a resource's metadata. Takes `root`, and optionally `suffix`, `labels` and `annotations`. */}}
{{- define "sluice.metadata" -}}
metadata:
  name: {{ include "sluice.name" .root }}{{ .suffix }}
  labels:
    {{- include "sluice.labels" .root | nindent 4 }}
    {{- include "sluice.entries" .labels }}
  {{- with .annotations }}
  annotations:
    {{- include "sluice.entries" . }}
  {{- end }}
{{- end }}

{{/* Renders labels or annotations, one on each line, indented to sit under `metadata`. */}}
{{- define "sluice.entries" -}}
{{- range $name, $value := . }}
    {{ $name }}: {{ include "sluice.text" $value }}
{{- end }}
{{- end }}

{{/* Renders a scalar as a quoted string. Helm's own `quote` would turn 2000000 into 2e+06. */}}
{{- define "sluice.text" -}}
{{- ternary . (toJson .) (kindIs "string" .) | toJson -}}
{{- end }}

{{- define "sluice.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (ternary (include "sluice.name" .) "default" .Values.serviceAccount.create) -}}
{{- end }}

{{- define "sluice.kind" -}}
{{- ternary "StatefulSet" "Deployment" .Values.persistence.enabled -}}
{{- end }}

{{/* Renders a non-empty string if there can be several replicas. */}}
{{- define "sluice.several" -}}
{{- if or .Values.autoscaling.enabled (gt (int .Values.replicas) 1) }}yes{{ end -}}
{{- end }}

{{/* The path prefixes to expose, separated by spaces. A new route stays private until it is added to this list. */}}
{{- define "sluice.paths" -}}
/v1 /v1beta /chat/completions /embeddings /responses /conversations /messages /models /model /completions /moderations /rerank /images /audio /realtime /files /batches /raw /mcp{{ if .admin }} /admin /console{{ end }}{{ if .scim }} /scim{{ end -}}
{{- end }}
