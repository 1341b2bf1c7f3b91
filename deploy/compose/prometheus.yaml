global:
  scrape_interval: 5s
  evaluation_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: sluice
    # Targets are discovered by DNS, so that a service whose compose profile is off is not scraped.
    dns_sd_configs:
      - { names: [gateway, gateway-shared], type: A, port: 4000, refresh_interval: 10s }
