{{- with .Values.ingress }}
{{- if .enabled }}
{{- /* These annotations relax nginx's size and time limits. The gateway enforces its own, with errors that explain them. */}}
{{- $streaming := dict
  "nginx.ingress.kubernetes.io/proxy-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-request-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-body-size" "0"
  "nginx.ingress.kubernetes.io/proxy-read-timeout" "3600"
  "nginx.ingress.kubernetes.io/proxy-send-timeout" "3600"
  "nginx.org/proxy-buffering" "False"
  "nginx.org/client-max-body-size" "0"
  "nginx.org/proxy-read-timeout" "3600s"
  "nginx.org/proxy-send-timeout" "3600s" }}
{{- if $.Values.tls.secret }}
  {{- $_ := set $streaming "nginx.ingress.kubernetes.io/backend-protocol" "HTTPS" }}
  {{- $_ := set $streaming "nginx.org/ssl-services" (include "sluice.name" $) }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "sluice.metadata" (dict "root" $ "annotations" (mergeOverwrite $streaming .annotations)) }}
spec:
  {{- with .className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - secretName: {{ .tlsSecret | quote }}
      {{- with .host }}
      hosts: [{{ . | quote }}]
      {{- end }}
  {{- end }}
  rules:
    - http:
        paths:
          {{- range splitList " " (include "sluice.paths" .) }}
          - path: {{ . }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "sluice.name" $ }}
                port: { name: http }
          {{- end }}
      {{- with .host }}
      host: {{ . | quote }}
      {{- end }}
{{- end }}
{{- end }}
