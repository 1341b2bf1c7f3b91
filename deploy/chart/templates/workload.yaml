apiVersion: apps/v1
kind: {{ include "sluice.kind" . }}
{{ include "sluice.metadata" (dict "root" .) }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ int .Values.replicas }}
  {{- end }}
  {{- if include "sluice.several" . }}
  {{- /* This wait lets the load balancers add a new pod before the next old pod is removed. */}}
  minReadySeconds: {{ int .Values.shutdown.delaySeconds }}
  {{- end }}
  selector:
    matchLabels: {{- include "sluice.selector" . | nindent 6 }}
  template: {{- include "sluice.pod" . | nindent 4 }}
  {{- if .Values.persistence.enabled }}
  serviceName: {{ include "sluice.name" . }}-pods
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.persistence.size }}
  {{- else }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 25%
  {{- end }}
