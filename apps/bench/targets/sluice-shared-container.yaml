extends: sluice-container
title: Sluice, container on shared stores
notes: The same on PostgreSQL and Valkey, whose containers are neither pinned nor counted.
service: gateway-shared
