{{- with .Values.httpRoute }}
{{- if .enabled }}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
{{ include "sluice.metadata" (dict "root" $ "annotations" .annotations) }}
spec:
  parentRefs: {{- toYaml .parentRefs | nindent 4 }}
  {{- with .hostnames }}
  hostnames: {{- toYaml . | nindent 4 }}
  {{- end }}
  rules:
    {{- /* Older releases of the Gateway API allow at most 8 matches in a rule. */}}
    {{- range chunk 8 (splitList " " (include "sluice.paths" .)) }}
    - matches:
        {{- range . }}
        - path: { type: PathPrefix, value: {{ . }} }
        {{- end }}
      {{- /* Zero disables the timeout. Envoy's default would cut off every response after 15 s. */}}
      timeouts:
        request: 0s
      backendRefs:
        - name: {{ include "sluice.name" $ }}
          port: {{ int $.Values.service.port }}
    {{- end }}
{{- end }}
{{- end }}
