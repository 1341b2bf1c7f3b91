# This definition was written from the project's documentation, and has never been run.
title: Aurora
untested: true
notes: Its defaults, without its benchmark mode.
command: [aurora]
env:
  PORT: '{port}'
  AURORA_MASTER_KEY: '{key}'
  OPENAI_BASE_URL: '{provider}'
  OPENAI_API_KEY: '{provider_key}'
ready: /health
version: aurora --version
