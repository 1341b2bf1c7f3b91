{{- define "sluice.pod" -}}
{{- $shutdown := .Values.shutdown -}}
{{- $scheme := ternary "" ", scheme: HTTPS" (empty .Values.tls.secret) -}}
metadata:
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
    {{- include "sluice.entries" .Values.podLabels }}
  {{- with .Values.podAnnotations }}
  annotations:
    {{- include "sluice.entries" . }}
  {{- end }}
spec:
  serviceAccountName: {{ include "sluice.serviceAccount" . }}
  automountServiceAccountToken: {{ .Values.serviceAccount.automountToken }}
  {{- /* Service links are environment variables, and those of a Service named "redis" or "sluice" would look like settings. */}}
  enableServiceLinks: false
  terminationGracePeriodSeconds: {{ add $shutdown.delaySeconds $shutdown.timeoutSeconds $shutdown.flushSeconds 5 }}
  securityContext: {{- toYaml .Values.podSecurityContext | nindent 4 }}
  {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- with get $.Values $key }}
  {{- toYaml (dict $key .) | nindent 2 }}
  {{- end }}
  {{- end }}
  {{- if and (include "sluice.several" .) .Values.topologySpread.keys }}
  topologySpreadConstraints:
    {{- range .Values.topologySpread.keys }}
    - topologyKey: {{ . }}
      maxSkew: 1
      whenUnsatisfiable: {{ $.Values.topologySpread.whenUnsatisfiable }}
      labelSelector:
        matchLabels: {{- include "sluice.selector" $ | nindent 10 }}
    {{- end }}
  {{- end }}
  containers:
    - name: gateway
      {{- with .Values.image }}
      image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ include "sluice.text" (.tag | default $.Chart.AppVersion) | trimAll "\"" }}{{ end }}"
      imagePullPolicy: {{ .pullPolicy }}
      {{- end }}
      ports:
        - name: http
          containerPort: 4000
      {{- if or .Values.existingSecret .Values.extraEnvFrom }}
      envFrom:
        {{- with .Values.existingSecret }}
        - secretRef:
            name: {{ . | quote }}
        {{- end }}
        {{- with .Values.extraEnvFrom }}{{ toYaml . | nindent 8 }}{{ end }}
      {{- end }}
      env:
        - name: PORT
          value: "4000"
        - name: SLUICE_DATA_DIR
          value: /data
        - name: SLUICE_CONFIG
          value: /etc/sluice/sluice.yaml
        - name: SLUICE_WORKERS
          value: {{ .Values.workers | default 1 | quote }}
        - name: SLUICE_DRAIN_DELAY
          value: {{ int $shutdown.delaySeconds }}s
        - name: SLUICE_DRAIN_TIMEOUT
          value: {{ int $shutdown.timeoutSeconds }}s
        - name: SLUICE_FLUSH_TIMEOUT
          value: {{ int $shutdown.flushSeconds }}s
        {{- if .Values.tls.secret }}
        - name: SLUICE_TLS_CERT_FILE
          value: /etc/sluice-tls/tls.crt
        - name: SLUICE_TLS_KEY_FILE
          value: /etc/sluice-tls/tls.key
        {{- end }}
        {{- range $name, $source := dict "DATABASE_URL" .Values.database "REDIS_URL" .Values.valkey "SLUICE_METRICS_TOKEN" .Values.monitoring.token }}
        {{- if $source.secret }}
        - name: {{ $name }}
          valueFrom:
            secretKeyRef:
              name: {{ $source.secret | quote }}
              key: {{ $source.key | quote }}
        {{- end }}
        {{- end }}
        {{- with .Values.extraEnv }}{{ toYaml . | nindent 8 }}{{ end }}
        {{- range $name, $value := .Values.env }}
        - name: {{ $name | quote }}
          value: {{ include "sluice.text" $value }}
        {{- end }}
      {{- /* The probe allows ten minutes, for a migration or for flushing a long journal to SQLite. */}}
      startupProbe:
        httpGet: { path: /health/live, port: http{{ $scheme }} }
        periodSeconds: 1
        timeoutSeconds: 3
        failureThreshold: 600
      livenessProbe:
        httpGet: { path: /health/live, port: http{{ $scheme }} }
        periodSeconds: 10
        timeoutSeconds: 5
        failureThreshold: 6
      readinessProbe:
        httpGet: { path: /health/ready, port: http{{ $scheme }} }
        periodSeconds: 2
        timeoutSeconds: 3
        failureThreshold: 3
      terminationMessagePolicy: FallbackToLogsOnError
      resources: {{- toYaml .Values.resources | nindent 8 }}
      securityContext: {{- toYaml .Values.securityContext | nindent 8 }}
      volumeMounts:
        - name: data
          mountPath: /data
        {{- /* The entire folder is mounted, because Kubernetes never updates a subPath mount. */}}
        - name: config
          mountPath: /etc/sluice
          readOnly: true
        {{- if .Values.mountedSecret }}
        - name: secret-files
          mountPath: /etc/sluice-secrets
          readOnly: true
        {{- end }}
        {{- if .Values.tls.secret }}
        - name: tls
          mountPath: /etc/sluice-tls
          readOnly: true
        {{- end }}
        {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 8 }}{{ end }}
  volumes:
    - name: config
      configMap:
        name: {{ .Values.existingConfigMap | default (include "sluice.name" .) | quote }}
    {{- with .Values.mountedSecret }}
    - name: secret-files
      secret:
        secretName: {{ . | quote }}
        optional: true
    {{- end }}
    {{- with .Values.tls.secret }}
    - name: tls
      secret:
        secretName: {{ . | quote }}
    {{- end }}
    {{- if not .Values.persistence.enabled }}
    - name: data
      emptyDir: {}
    {{- end }}
    {{- with .Values.extraVolumes }}{{ toYaml . | nindent 4 }}{{ end }}
{{- end }}
