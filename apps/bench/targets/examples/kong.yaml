# This definition has never been run. Kong's ai-proxy plugin serves only chat here, so pass --cases without the
# embeddings.
title: Kong
untested: true
notes: One worker, with no database.
command: [sh, -c, 'kong prepare && exec /usr/local/openresty/nginx/sbin/nginx -p "$KONG_PREFIX" -c nginx.conf']
env:
  KONG_PREFIX: '{dir}/prefix'
  KONG_DATABASE: 'off'
  KONG_DECLARATIVE_CONFIG: '{dir}/kong.yaml'
  KONG_PROXY_LISTEN: '127.0.0.1:{port}'
  KONG_ADMIN_LISTEN: 'off'
  KONG_NGINX_DAEMON: 'off'
  KONG_NGINX_WORKER_PROCESSES: '1'
  KONG_NGINX_HTTP_CLIENT_BODY_BUFFER_SIZE: 1m
  KONG_ANONYMOUS_REPORTS: 'off'
files:
  kong.yaml: |
    _format_version: '3.0'
    services:
      - url: 'http://{provider_address}'
        routes:
          - { paths: [/health], strip_path: false }
          - paths: [/v1/chat/completions]
            plugins:
              - name: ai-proxy
                config:
                  route_type: llm/v1/chat
                  max_request_body_size: 1048576
                  auth: { header_name: Authorization, header_value: Bearer none }
                  model: { provider: openai, name: demo, options: { upstream_url: '{provider}/chat/completions' } }
ready: /health
version: kong version
