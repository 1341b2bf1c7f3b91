# docs/kubernetes.md explains these values. values-ha.yaml has the overrides for several replicas.

image:
  # The image is not published. Build it from the Dockerfile, and push it to your own registry.
  repository: sluice-gateway
  # The tag defaults to the chart's appVersion. A digest takes precedence over the tag.
  tag: ''
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# More than one replica requires `database` and `valkey`.
replicas: 1
# The number of processes in each pod, or `auto`. Anything but 1 requires `database` and `valkey`.
# Give each worker a core and at least 512Mi in `resources`, and 3Gi in `persistence.size`.
workers: 1

# The Secret whose keys become environment variables: SLUICE_MASTER_KEY, and provider keys such as OPENAI_API_KEY.
existingSecret: sluice

# The Secret whose keys become files in /etc/sluice-secrets. The pods start without it, unless `config` reads from it.
# With `api_key: ${file:/etc/sluice-secrets/openai}` in `config`, a changed key is used without restarting the pods.
mountedSecret: sluice-files

# The Secret and key that hold the PostgreSQL URL and the Valkey URL. With no database, SQLite on the volume is used.
database: { secret: '', key: DATABASE_URL }
valkey: { secret: '', key: REDIS_URL }

# The gateway's config file, as a mapping or as text. A change is reloaded without restarting the pods.
# Helm sorts a mapping's keys, so use text where their order matters.
config: {}
# The name of your own ConfigMap, with the key sluice.yaml, to use instead of `config`.
existingConfigMap: ''

# Environment variables, such as SLUICE_REQUEST_TIMEOUT or OTEL_EXPORTER_OTLP_ENDPOINT. A change restarts the pods.
env: {}
# Extra `env` and `envFrom` entries in a container's own format, for variables that need valueFrom.
extraEnv: []
extraEnvFrom: []

# A Secret of the type kubernetes.io/tls makes the pods serve HTTPS. A renewed certificate needs no restart.
# Prometheus verifies the certificate against `serverName`, and against the CA certificate under `caKey` in that Secret.
# With no `caKey`, Prometheus uses the system's trusted CAs.
tls: { secret: '', serverName: '', caKey: ca.crt }

# The pod's termination grace period is the sum of these three values, plus 5 s.
shutdown:
  # How long the pod keeps serving, so that load balancers can notice that it is terminating.
  delaySeconds: 5
  # How long open requests and streams then have to finish.
  timeoutSeconds: 60
  # How long the gateway then has to flush its journal to the database.
  flushSeconds: 10

# Each replica's volume, for the ledger's journal, and for SQLite if there is no database.
# With a volume the workload is a StatefulSet. Without one it is a Deployment, which requires `database` and `valkey`.
persistence:
  enabled: true
  size: 10Gi
  storageClass: ''

# Each worker uses one core. There is no CPU limit, because throttling would stall streams.
resources:
  requests: { cpu: 250m, memory: 512Mi }
  limits: { memory: 1Gi }

autoscaling:
  enabled: false
  minReplicas: 3
  maxReplicas: 10
  # The target is a percentage of the CPU request.
  targetCPUUtilization: 60

# `podDisruptionBudget` and `topologySpread` apply only when there are several replicas.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1
topologySpread:
  keys: [topology.kubernetes.io/zone, kubernetes.io/hostname]
  whenUnsatisfiable: ScheduleAnyway

serviceAccount:
  create: true
  name: ''
  # Annotations for cloud identity, such as eks.amazonaws.com/role-arn.
  annotations: {}
  # The token is needed only to fetch the cluster's keys for verifying JWTs. Cloud identity mounts its own token.
  automountToken: false

service:
  type: ClusterIP
  port: 4000
  # With 0, Kubernetes chooses the port.
  nodePort: 0
  # PreferDualStack gives the Service an address of each family in a dual-stack cluster. The pods listen on both.
  ipFamilyPolicy: ''
  annotations: {}

# The Ingress and the HTTPRoute expose the inference routes, and with `admin` the admin API and the console,
# which `sluice login` needs too. With `scim`, they expose /scim to the identity provider.
# /metrics and the health probes are never exposed.
ingress:
  enabled: false
  className: ''
  host: ''
  tlsSecret: ''
  admin: false
  scim: false
  # Extra annotations. The chart adds its own, which stop both nginx controllers from buffering or cutting streams.
  annotations: {}
httpRoute:
  enabled: false
  parentRefs: []
  hostnames: []
  admin: false
  scim: false
  annotations: {}

networkPolicy:
  enabled: false
  # The peers that may connect, besides this namespace's pods. List your apps, ingress controller and Prometheus.
  from: []
  # With no egress rule, the gateway may connect anywhere. Otherwise it may reach only the listed destinations and DNS.
  egress: []

monitoring:
  # The Secret that holds SLUICE_METRICS_TOKEN, if /metrics requires one. Prometheus sends the same token.
  token: { secret: '', key: SLUICE_METRICS_TOKEN }
  # `serviceMonitor` and `alerts` require the Prometheus Operator. Set `labels` if its selectors need them.
  serviceMonitor: { enabled: false, interval: 15s, labels: {} }
  alerts: { enabled: false, labels: {} }
  # The dashboard is a ConfigMap that Grafana's sidecar loads.
  dashboard: { enabled: false, labels: { grafana_dashboard: '1' } }

# Both security contexts meet the `restricted` Pod Security level. On OpenShift, set the user and group ids to null.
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
