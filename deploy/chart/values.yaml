# docs/kubernetes.md explains the choices. values-ha.yaml has those for several replicas.

image:
  # The image is on no registry. Build it from the Dockerfile, and push it to your own.
  repository: sluice-gateway
  # The chart's appVersion by default. A digest wins over a tag.
  tag: ''
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# More than one needs `database` and `valkey`.
replicas: 1

# A Secret whose keys become variables: SLUICE_MASTER_KEY, and providers' keys such as OPENAI_API_KEY.
existingSecret: sluice

# The Secrets, and the keys in them, that hold the URLs. With no database, SQLite on the volume is used.
database: { secret: '', key: DATABASE_URL }
valkey: { secret: '', key: REDIS_URL }

# The gateway's file, as a mapping or as text. A change is reloaded, and restarts nothing.
# Helm sorts a mapping's keys, so use text where their order matters.
config: {}
# Or a ConfigMap of your own, with the key sluice.yaml.
existingConfigMap: ''

# Variables by name, such as SLUICE_REQUEST_TIMEOUT or OTEL_EXPORTER_OTLP_ENDPOINT. A change restarts the pods.
env: {}
# As in a container, for valueFrom.
extraEnv: []
extraEnvFrom: []

# A Secret of the type kubernetes.io/tls makes the pods serve HTTPS. A renewed certificate needs no restart.
# Prometheus checks the certificate against `serverName`, and against the authority under `caKey` in that Secret.
# With no `caKey`, it trusts the usual authorities.
tls: { secret: '', serverName: '', caKey: ca.crt }

# The pod's grace period is the sum of these, and 5 s.
shutdown:
  # Serving goes on this long, until load balancers have noticed that the pod is leaving.
  delaySeconds: 5
  # Then open requests and streams get this long.
  timeoutSeconds: 60
  # Then the database gets this long to take the journal.
  flushSeconds: 10

# Each replica's volume, for the ledger's journal, and for SQLite if there is no database.
# With it the workload is a StatefulSet, and without it a Deployment, which needs `database` and `valkey`.
persistence:
  enabled: true
  size: 10Gi
  storageClass: ''

# One process uses one core. A CPU limit would only stall streams.
resources:
  requests: { cpu: 250m, memory: 512Mi }
  limits: { memory: 1Gi }

autoscaling:
  enabled: false
  minReplicas: 3
  maxReplicas: 10
  # A percentage of the CPU request.
  targetCPUUtilization: 60

# These two apply only to several replicas.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1
topologySpread:
  keys: [topology.kubernetes.io/zone, kubernetes.io/hostname]
  whenUnsatisfiable: ScheduleAnyway

serviceAccount:
  create: true
  name: ''
  # For cloud identity, such as eks.amazonaws.com/role-arn.
  annotations: {}
  # Only to fetch the cluster's keys for JWTs. The clouds mount tokens of their own.
  automountToken: false

service:
  type: ClusterIP
  port: 4000
  # 0 lets Kubernetes choose.
  nodePort: 0
  annotations: {}

# The Ingress and the HTTPRoute expose the inference routes, and with `admin` the admin API and the console.
# Neither ever exposes /metrics or the probes.
ingress:
  enabled: false
  className: ''
  host: ''
  tlsSecret: ''
  admin: false
  # Added to those that keep the two nginx controllers from buffering or cutting streams.
  annotations: {}
httpRoute:
  enabled: false
  parentRefs: []
  hostnames: []
  admin: false
  annotations: {}

networkPolicy:
  enabled: false
  # Who may connect besides the pods of this namespace. Name your applications, ingress controller and Prometheus.
  from: []
  # With no rule, the gateway may connect anywhere. With any, it may reach only those and DNS.
  egress: []

monitoring:
  # If SLUICE_METRICS_TOKEN is set, the Secret that holds it, for Prometheus to send.
  token: { secret: '', key: SLUICE_METRICS_TOKEN }
  # These two need the Prometheus Operator. Its selectors may want labels.
  serviceMonitor: { enabled: false, interval: 15s, labels: {} }
  alerts: { enabled: false, labels: {} }
  # A ConfigMap for Grafana's sidecar.
  dashboard: { enabled: false, labels: { grafana_dashboard: '1' } }

# These meet the `restricted` Pod Security level. On OpenShift, set the three ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

fullnameOverride: ''
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ''
extraVolumes: []
extraVolumeMounts: []
