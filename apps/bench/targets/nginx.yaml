title: nginx
pinned: 1.22.1
notes: >-
  The floor: a plain proxy that reads no body. One worker, kept connections to the provider, no response buffering and
  no access log.
command: [nginx, -p, '{dir}', -c, nginx.conf, -e, stderr]
files:
  nginx.conf: |
    daemon off;
    user root; # nginx ignores this line unless it starts as root, as it does in a user namespace.
    worker_processes 1;
    pid nginx.pid;
    events { worker_connections 8192; }
    http {
      access_log off;
      client_body_temp_path body;
      proxy_temp_path proxy;
      fastcgi_temp_path fastcgi;
      uwsgi_temp_path uwsgi;
      scgi_temp_path scgi;
      client_max_body_size 32m;
      client_body_buffer_size 1m;
      keepalive_requests 1000000;
      upstream provider { server {provider_address}; keepalive 512; keepalive_requests 1000000; }
      server {
        listen 127.0.0.1:{port} backlog=8192;
        location / {
          proxy_pass http://provider;
          proxy_http_version 1.1;
          proxy_set_header Connection "";
          proxy_buffering off;
          proxy_buffer_size 64k;
          proxy_buffers 8 64k;
        }
      }
    }
ready: /health
version: nginx -v
installed: command -v nginx
