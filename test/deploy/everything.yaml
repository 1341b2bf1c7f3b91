# On top of values-ha.yaml, this turns on every template and gives each value a use.
image: { repository: example.com/sluice, tag: 20261225 }
workers: 2
imagePullSecrets: [{ name: pull }]
config:
  teams: { search: { tpm: 2000000 } }
env: { SLUICE_MAX_IN_FLIGHT: 1000000, SLUICE_LOG_LEVEL: warn }
extraEnv: [{ name: POD, valueFrom: { fieldRef: { fieldPath: metadata.name } } }]
extraEnvFrom: [{ configMapRef: { name: more } }]
persistence: { storageClass: fast }
serviceAccount:
  automountToken: true
  annotations: { eks.amazonaws.com/role-arn: 'arn:aws:iam::123456789012:role/sluice' }
service:
  {
    type: NodePort,
    nodePort: 30400,
    port: 80,
    ipFamilyPolicy: PreferDualStack,
    annotations: { example.com/internal: true },
  }
ingress:
  enabled: true
  className: nginx
  host: '*.example.com'
  tlsSecret: tls
  annotations: { nginx.ingress.kubernetes.io/proxy-read-timeout: 900 }
httpRoute: { enabled: true, admin: true, parentRefs: [{ name: public }], hostnames: [llm.example.com] }
networkPolicy:
  enabled: true
  from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } } }]
  egress: [{ ports: [{ port: 443 }, { port: 5432 }, { port: 6379 }] }]
monitoring:
  token: { secret: sluice }
  serviceMonitor: { enabled: true, labels: { release: prometheus } }
  alerts: { enabled: true }
  dashboard: { enabled: true }
podLabels: { azure.workload.identity/use: true }
podAnnotations: { example.com/revision: 3 }
nodeSelector: { kubernetes.io/os: linux }
tolerations: [{ key: gateways, operator: Exists }]
affinity:
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      [{ weight: 1, podAffinityTerm: { topologyKey: rack, labelSelector: { matchLabels: { app: db } } } }]
priorityClassName: system-cluster-critical
extraVolumes: [{ name: ca, secret: { secretName: ca } }]
extraVolumeMounts: [{ name: ca, mountPath: /etc/ca }]
