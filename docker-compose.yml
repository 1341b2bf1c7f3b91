# This file runs Sluice on one machine: every port is bound to loopback, and the passwords are public defaults.
# docs/containers.md describes the services.
name: sluice

x-sluice: &sluice
  image: sluice-gateway:0.1.0
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  restart: unless-stopped

x-gateway-environment: &gateway-environment
  SLUICE_MASTER_KEY: &key ${SLUICE_MASTER_KEY:-sk-local-0123456789abcdef}
  SLUICE_CONFIG: /etc/sluice/sluice.yaml

x-gateway: &gateway
  <<: *sluice
  mem_limit: 1g
  # The grace period covers the drain and flush timeouts, plus time to write the last log lines.
  stop_grace_period: 35s
  # The fake-provider service builds the image, so the gateways must not try to pull it from a registry.
  pull_policy: never

services:
  fake-provider:
    <<: *sluice
    build: .
    pull_policy: build
    entrypoint: [sluice-fake-provider]
    command: [--host, 0.0.0.0]
    ports: ['127.0.0.1:${FAKE_PROVIDER_PORT:-4010}:4010']
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4010/health').then((reply) => process.exit(reply.ok ? 0 : 1))"]
      interval: 5s

  gateway:
    <<: *gateway
    environment: *gateway-environment
    ports: ['127.0.0.1:${GATEWAY_PORT:-4000}:4000']
    volumes: ['gateway:/data', './deploy/compose/sluice:/etc/sluice:ro']
    depends_on:
      fake-provider: { condition: service_healthy }

  gateway-shared:
    <<: *gateway
    profiles: [stores]
    environment:
      <<: *gateway-environment
      DATABASE_URL: postgres://sluice:sluice@postgres/sluice
      REDIS_URL: redis://valkey
      SLUICE_WORKERS: ${GATEWAY_SHARED_WORKERS:-1}
    ports: ['127.0.0.1:${GATEWAY_SHARED_PORT:-4002}:4000']
    volumes: ['gateway-shared:/data', './deploy/compose/sluice:/etc/sluice:ro']
    depends_on:
      fake-provider: { condition: service_healthy }
      postgres: { condition: service_healthy }
      valkey: { condition: service_healthy }

  postgres:
    profiles: [stores]
    image: postgres:17.10-bookworm
    environment: { POSTGRES_USER: sluice, POSTGRES_PASSWORD: sluice }
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck: { test: [CMD, pg_isready, --host, 127.0.0.1, --username, sluice], interval: 3s, retries: 20 }

  valkey:
    profiles: [stores]
    image: valkey/valkey:9.1.0
    command: [valkey-server, --save, '', --maxmemory, 256mb, --maxmemory-policy, volatile-lru]
    healthcheck: { test: [CMD, valkey-cli, ping], interval: 3s, retries: 20 }

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    ports: ['127.0.0.1:${PROMETHEUS_PORT:-9090}:9090']
    volumes:
      - ./deploy/compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/chart/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.1
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
      GF_ANALYTICS_CHECK_FOR_UPDATES: 'false'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/sluice.json
    ports: ['127.0.0.1:${GRAFANA_PORT:-3000}:3000']
    volumes:
      - ./deploy/compose/grafana-datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ./deploy/compose/grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/sluice.yaml:ro
      - ./deploy/chart/files/dashboard.json:/etc/grafana/dashboards/sluice.json:ro
    depends_on: [prometheus]

  litellm:
    profiles: [bench]
    image: ghcr.io/berriai/litellm:v1.82.3-stable
    command: [--config, /etc/litellm.yaml, --port, '4000', --num_workers, '1', --telemetry, 'False']
    environment:
      LITELLM_MASTER_KEY: *key
      LITELLM_MODE: PRODUCTION
      LITELLM_LOG: ERROR
      LITELLM_LOCAL_MODEL_COST_MAP: 'True'
    restart: unless-stopped
    ports: ['127.0.0.1:${LITELLM_PORT:-4001}:4000']
    volumes: ['./deploy/compose/litellm.yaml:/etc/litellm.yaml:ro']
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4000/health/liveliness')"]
      interval: 10s
      start_period: 2m
    depends_on:
      fake-provider: { condition: service_healthy }

  k6:
    profiles: [bench]
    image: grafana/k6:1.2.3
    command: [run, --no-usage-report, /k6/matrix.js]
    environment:
      TARGET: http://gateway:4000
      API_KEY: *key
    volumes: ['./k6:/k6:ro']
    depends_on:
      gateway: { condition: service_healthy }
      litellm: { condition: service_healthy }

volumes:
  gateway:
  gateway-shared:
  postgres:
