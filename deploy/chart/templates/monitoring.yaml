{{- with .Values.monitoring }}
{{- if .serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "sluice.metadata" (dict "root" $ "labels" .serviceMonitor.labels) }}
spec:
  {{- /* This label names the job "sluice" whatever the release is called, as the alerts expect. */}}
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "sluice.selector" $ | nindent 6 }}
      app.kubernetes.io/component: api
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .serviceMonitor.interval }}
      {{- /* The operator adds its own "endpoint" label, which would otherwise replace the gateway's. */}}
      honorLabels: true
      {{- if $.Values.tls.secret }}
      scheme: https
      tlsConfig:
        serverName: {{ required "tls.serverName must be a name in the certificate, for the ServiceMonitor." $.Values.tls.serverName | quote }}
        {{- with $.Values.tls.caKey }}
        ca:
          secret:
            name: {{ $.Values.tls.secret | quote }}
            key: {{ . | quote }}
        {{- end }}
      {{- end }}
      {{- if .token.secret }}
      authorization:
        credentials:
          name: {{ .token.secret | quote }}
          key: {{ .token.key | quote }}
      {{- end }}
{{- end }}
{{- if .alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "sluice.metadata" (dict "root" $ "labels" .alerts.labels) }}
spec: {{- $.Files.Get "files/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if .dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "sluice.metadata" (dict "root" $ "suffix" "-dashboard" "labels" .dashboard.labels) }}
data:
  sluice.json: {{ $.Files.Get "files/dashboard.json" | fromJson | toJson | quote }}
{{- end }}
{{- end }}
