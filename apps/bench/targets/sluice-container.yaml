title: Sluice, container
notes: The compose file's gateway, with a stored key that has rate limits, a concurrency limit and a budget.
service: gateway
key_route: /admin/v1/keys
ready: /health/ready
