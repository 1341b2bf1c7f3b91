title: Sluice, container on shared stores
notes: The same on PostgreSQL and Valkey, whose containers are neither pinned nor counted.
service: gateway-shared
key_route: /admin/v1/keys
ready: /health/ready
