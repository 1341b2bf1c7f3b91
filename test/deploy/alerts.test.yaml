# For "promtool test rules". Each case has series that must fire beside series that must not.
rule_files: [../../deploy/chart/files/alerts.yaml]
tests:
  - name: all is well
    interval: 1m
    input_series:
      - { series: 'up{job="sluice", instance="a"}', values: 1x30 }
      - { series: 'up{job="sluice", instance="leaving"}', values: 0x30 }
      - { series: 'sluice_requests_total{model="m", outcome="ok", status="200"}', values: 0+6000x30 }
      - { series: 'sluice_requests_total{model="m", outcome="error", status="502"}', values: 0+60x30 }
      - { series: 'sluice_requests_total{model="m", outcome="error", status="429"}', values: 0+6000x30 }
      - { series: 'sluice_requests_total{model="m", outcome="cancelled", status="200"}', values: 0+6000x30 }
      - { series: 'sluice_requests_total{model="rare", outcome="error", status="502"}', values: 0+0.2x30 }
      - { series: 'sluice_attempts_total{provider="p", outcome="misconfigured"}', values: 0 1x29 }
      - { series: 'sluice_breaker_state{provider="p", target="t"}', values: 0x25 2x4 }
      - { series: 'sluice_store_up{store="valkey"}', values: 1x29 0 }
      - { series: 'sluice_ledger_backlog_seconds{instance="a"}', values: 1x30 }
      - { series: 'sluice_ledger_backlog_bytes{instance="a"}', values: 400x30 }
      - { series: 'sluice_ledger_backlog_limit_bytes{instance="a"}', values: 1000x30 }
      - { series: 'sluice_ledger_rows_total{instance="a", outcome="set_aside"}', values: 0x30 }
      - { series: 'sluice_webhook_deliveries_total{webhook="export", outcome="failed"}', values: 0+1x30 }
      - { series: 'sluice_webhook_deliveries_total{webhook="export", outcome="delivered"}', values: 0+9x30 }
      - { series: 'sluice_config_last_reload_successful', values: 1x30 }
      - { series: 'process_cpu_seconds_total{job="sluice", instance="a"}', values: 0+30x30 }
      - { series: 'process_cpu_seconds_total{job="sluice", instance="workers"}', values: 0+90x30 }
      - { series: 'sluice_workers{job="sluice", instance="workers"}', values: 2x30 }
      - { series: 'sluice_workers_serving{job="sluice", instance="workers"}', values: 2x30 }
      - { series: 'sluice_worker_restarts_total{job="sluice", instance="workers"}', values: 0x19 1x10 }
      - { series: 'process_cpu_seconds_total{job="another", instance="b"}', values: 0+60x30 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 30m, exp_samples: [] }

  - name: everything is wrong
    interval: 1m
    input_series:
      - { series: 'up{job="sluice", instance="a"}', values: 0x30 }
      - { series: 'sluice_requests_total{model="m", outcome="ok", status="200"}', values: 0+600x30 }
      - { series: 'sluice_requests_total{model="m", outcome="error", status="200"}', values: 0+60x30 }
      - { series: 'sluice_attempts_total{provider="p", outcome="misconfigured"}', values: 0+1x30 }
      - { series: 'sluice_breaker_state{provider="p", target="t"}', values: 2x25 1 2x3 }
      - { series: 'sluice_store_up{store="postgres", instance="a"}', values: 0x30 }
      - { series: 'sluice_store_up{store="postgres", instance="b"}', values: 1x30 }
      - { series: 'sluice_ledger_backlog_seconds{instance="a"}', values: 0+60x30 }
      - { series: 'sluice_ledger_backlog_bytes{instance="a"}', values: 0+20x30 }
      - { series: 'sluice_ledger_backlog_limit_bytes{instance="a"}', values: 1000x30 }
      - { series: 'sluice_ledger_rows_total{instance="a", outcome="set_aside"}', values: 0x9 1x20 }
      - { series: 'sluice_webhook_deliveries_total{webhook="alert", outcome="failed"}', values: 0+1x30 }
      - { series: 'sluice_webhook_deliveries_total{webhook="alert", outcome="delivered"}', values: 0x30 }
      - { series: 'sluice_s3_backlog_seconds{instance="a"}', values: 1800+60x30 }
      - { series: 'sluice_config_last_reload_successful', values: 0x30 }
      - { series: 'process_cpu_seconds_total{job="sluice", instance="a"}', values: 0+57x30 }
      - { series: 'process_cpu_seconds_total{job="sluice", instance="workers"}', values: 0+114x30 }
      - { series: 'sluice_workers{job="sluice", instance="workers"}', values: 2x30 }
      - { series: 'sluice_workers_serving{job="sluice", instance="workers"}', values: 1x30 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="SluiceDown"}', value: 1 }
          - { labels: '{alertname="SluiceErrors"}', value: 1 }
          - { labels: '{alertname="SluiceProviderRefusesGateway"}', value: 1 }
          - { labels: '{alertname="SluiceBreakerOpen"}', value: 1 }
          - { labels: '{alertname="SluiceStoreDown"}', value: 1 }
          - { labels: '{alertname="SluiceLedgerBehind"}', value: 1 }
          - { labels: '{alertname="SluiceJournalFilling"}', value: 1 }
          - { labels: '{alertname="SluiceLedgerRowsSetAside"}', value: 1 }
          - { labels: '{alertname="SluiceWebhookFailing"}', value: 1 }
          - { labels: '{alertname="SluiceS3ExportBehind"}', value: 1 }
          - { labels: '{alertname="SluiceConfigRefused"}', value: 1 }
          - { labels: '{alertname="SluiceSaturated"}', value: 2 }
          - { labels: '{alertname="SluiceWorkerDown"}', value: 1 }
    alert_rule_test:
      - alertname: SluiceStoreDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, store: postgres }
            exp_annotations: { summary: A replica cannot reach postgres. }

  - name: no pod is left to scrape
    interval: 1m
    input_series:
      - { series: 'up{job="sluice", instance="a"}', values: 1 1 stale }
    alert_rule_test:
      - { alertname: SluiceDown, eval_time: 3m }
      - alertname: SluiceDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, job: sluice }
            exp_annotations: { summary: No replica of the gateway can be scraped. }
