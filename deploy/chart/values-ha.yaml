# These values run three or more replicas. The Secret must also hold DATABASE_URL and REDIS_URL.
database: { secret: sluice }
valkey: { secret: sluice }

autoscaling:
  enabled: true

# A terminating replica can wait for long streams to finish, because the other replicas keep serving.
shutdown:
  delaySeconds: 15
  timeoutSeconds: 600
  flushSeconds: 30

resources:
  requests: { cpu: 1, memory: 1Gi }
