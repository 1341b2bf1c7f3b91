# docs/operations.md says what to do about each alert. The alerts expect the Prometheus job to be called "sluice".
groups:
  - name: sluice
    rules:
      - alert: SluiceDown
        expr: max by (namespace, job) (up{job="sluice"}) == 0 or absent(up{job="sluice"})
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: No replica of the gateway can be scraped.

      # A stream that fails after its headers has the status 200, so the status alone does not identify errors.
      - alert: SluiceErrors
        expr: |
          sum by (namespace, job, model) (rate(sluice_requests_total{outcome="error", status=~"200|5.."}[5m])) > 0.01
          and
          sum by (namespace, job, model) (rate(sluice_requests_total{outcome="error", status=~"200|5.."}[5m]))
            / sum by (namespace, job, model) (rate(sluice_requests_total[5m])) > 0.05
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Over 5% of requests for "{{ $labels.model }}" fail through no fault of their clients.

      - alert: SluiceProviderRefusesGateway
        expr: sum by (namespace, job, provider) (rate(sluice_attempts_total{outcome="misconfigured"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The key, account or URL for the provider "{{ $labels.provider }}" is wrong.

      - alert: SluiceBreakerOpen
        expr: max by (namespace, job, provider, target) (sluice_breaker_state) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The breaker for "{{ $labels.target }}" at "{{ $labels.provider }}" has not closed.

      - alert: SluiceStoreDown
        expr: min by (namespace, job, store) (sluice_store_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A replica cannot reach {{ $labels.store }}.

      - alert: SluiceLedgerBehind
        expr: sluice_ledger_backlog_seconds > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The ledger of {{ $labels.instance }} waits in its journal. Keep its volume.

      - alert: SluiceJournalFilling
        expr: sluice_ledger_backlog_bytes / sluice_ledger_backlog_limit_bytes > 0.5
        labels: { severity: critical }
        annotations:
          summary: The journal of {{ $labels.instance }} is half full. When it is full, requests are refused.

      - alert: SluiceLedgerRowsSetAside
        expr: increase(sluice_ledger_rows_total{outcome="set_aside"}[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: Rows of {{ $labels.instance }} could not be stored, and are in journal/set-aside.jsonl.

      - alert: SluiceWebhookFailing
        expr: |
          sum by (namespace, job, webhook) (rate(sluice_webhook_deliveries_total{outcome!="delivered"}[15m])) > 0
          unless
          sum by (namespace, job, webhook) (rate(sluice_webhook_deliveries_total{outcome="delivered"}[15m])) > 0
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.webhook }} webhook takes nothing. Messages are dropped after 3 days.

      - alert: SluiceS3ExportBehind
        expr: max by (namespace, job) (sluice_s3_backlog_seconds) > 1800
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Rows for S3 have waited for over 30 minutes, and the database grows until they are exported.

      - alert: SluiceConfigRefused
        expr: min by (namespace, job) (sluice_config_last_reload_successful) == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The config file is wrong. Running replicas keep the old one, and a new one cannot start.

      - alert: SluiceSaturated
        expr: |
          rate(process_cpu_seconds_total{job="sluice"}[5m]) > 0.85 * sluice_workers
          or (rate(process_cpu_seconds_total{job="sluice"}[5m]) > 0.85 unless sluice_workers)
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The replica {{ $labels.instance }} is near the one core that each of its processes can use.

      - alert: SluiceWorkerDown
        expr: sluice_workers_serving < sluice_workers or increase(sluice_worker_restarts_total[15m]) > 3
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A worker of the replica {{ $labels.instance }} keeps dying, or cannot start.
