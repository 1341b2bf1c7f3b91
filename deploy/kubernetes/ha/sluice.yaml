# Written from deploy/chart by "npm run manifests". Change it with patches, and not here.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluice
  labels:
    app.kubernetes.io/name: sluice
    app.kubernetes.io/instance: "sluice"
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: sluice
      app.kubernetes.io/instance: "sluice"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluice
  labels:
    app.kubernetes.io/name: sluice
    app.kubernetes.io/instance: "sluice"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluice
  labels:
    app.kubernetes.io/name: sluice
    app.kubernetes.io/instance: "sluice"
    app.kubernetes.io/version: "0.1.0"
data:
  sluice.yaml: |
    {}
---
apiVersion: v1
kind: Service
metadata:
  name: sluice
  labels:
    app.kubernetes.io/name: sluice
    app.kubernetes.io/instance: "sluice"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: "api"
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: sluice
    app.kubernetes.io/instance: "sluice"
  ports:
    - name: http
      port: 4000
      targetPort: http
---
apiVersion: v1
kind: Service
metadata:
  name: sluice-pods
  labels:
    app.kubernetes.io/name: sluice
    app.kubernetes.io/instance: "sluice"
    app.kubernetes.io/version: "0.1.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: sluice
    app.kubernetes.io/instance: "sluice"
  ports:
    - name: http
      port: 4000
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sluice
  labels:
    app.kubernetes.io/name: sluice
    app.kubernetes.io/instance: "sluice"
    app.kubernetes.io/version: "0.1.0"
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: StatefulSet
    name: sluice
  minReplicas: 3
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 60
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 300
      policies:
        - { type: Pods, value: 1, periodSeconds: 60 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: sluice
  labels:
    app.kubernetes.io/name: sluice
    app.kubernetes.io/instance: "sluice"
    app.kubernetes.io/version: "0.1.0"
spec:
  minReadySeconds: 15
  selector:
    matchLabels:
      app.kubernetes.io/name: sluice
      app.kubernetes.io/instance: "sluice"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sluice
        app.kubernetes.io/instance: "sluice"
        app.kubernetes.io/version: "0.1.0"
    spec:
      serviceAccountName: sluice
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 650
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: sluice
              app.kubernetes.io/instance: "sluice"
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: sluice
              app.kubernetes.io/instance: "sluice"
      containers:
        - name: gateway
          image: "sluice-gateway:0.1.0"
          imagePullPolicy: IfNotPresent
          ports:
            - name: http
              containerPort: 4000
          envFrom:
            - secretRef:
                name: "sluice"
          env:
            - name: PORT
              value: "4000"
            - name: SLUICE_DATA_DIR
              value: /data
            - name: SLUICE_CONFIG
              value: /etc/sluice/sluice.yaml
            - name: SLUICE_WORKERS
              value: "1"
            - name: SLUICE_DRAIN_DELAY
              value: 15s
            - name: SLUICE_DRAIN_TIMEOUT
              value: 600s
            - name: SLUICE_FLUSH_TIMEOUT
              value: 30s
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: "sluice"
                  key: "DATABASE_URL"
            - name: REDIS_URL
              valueFrom:
                secretKeyRef:
                  name: "sluice"
                  key: "REDIS_URL"
          startupProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 600
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 3
            failureThreshold: 3
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 1
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: data
              mountPath: /data
            - name: config
              mountPath: /etc/sluice
              readOnly: true
            - name: secret-files
              mountPath: /etc/sluice-secrets
              readOnly: true
      volumes:
        - name: config
          configMap:
            name: "sluice"
        - name: secret-files
          secret:
            secretName: "sluice-files"
            optional: true
  serviceName: sluice-pods
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
