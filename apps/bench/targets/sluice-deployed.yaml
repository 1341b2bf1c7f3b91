extends: sluice-shared
title: Sluice, as deployed
notes: As Sluice on shared stores, but with TLS to the provider, and with 1,000 busy keys in 40 teams. Every key and every team has rate limits, a concurrency limit and a budget.
provider_tls: true
key_count: 1000
team_count: 40
