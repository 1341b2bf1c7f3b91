apiVersion: v1
kind: Service
{{ include "sluice.metadata" (dict "root" . "labels" (dict "app.kubernetes.io/component" "api") "annotations" .Values.service.annotations) }}
spec:
  type: {{ .Values.service.type }}
  {{- with .Values.service.ipFamilyPolicy }}
  ipFamilyPolicy: {{ . }}
  {{- end }}
  selector: {{- include "sluice.selector" . | nindent 4 }}
  ports:
    - name: http
      port: {{ int .Values.service.port }}
      targetPort: http
      {{- if .Values.tls.secret }}
      appProtocol: https
      {{- end }}
      {{- with .Values.service.nodePort }}
      nodePort: {{ int . }}
      {{- end }}
{{- if .Values.persistence.enabled }}
---
apiVersion: v1
kind: Service
{{ include "sluice.metadata" (dict "root" . "suffix" "-pods") }}
spec:
  clusterIP: None
  selector: {{- include "sluice.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 4000
{{- end }}
