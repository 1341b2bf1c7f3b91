title: LiteLLM
pinned: 1.82.6
notes: >-
  As its production guide advises: one Uvicorn worker, production mode, JSON logs at the level ERROR and a master key.
  It has no database, so it keeps no spend, and no metrics callback. Newer releases offer a Rust path, which was not measured.
command:
  [litellm, --config, litellm.yaml, --host, 127.0.0.1, --port, '{port}', --num_workers, '1', --telemetry, 'False']
env:
  LITELLM_MODE: PRODUCTION
  LITELLM_LOG: ERROR
  LITELLM_MASTER_KEY: '{key}'
  # Without this variable, LiteLLM downloads its price list when it starts.
  LITELLM_LOCAL_MODEL_COST_MAP: 'True'
  PROVIDER_KEY: '{provider_key}'
files:
  litellm.yaml: |
    model_list:
      - model_name: demo
        litellm_params: { model: 'openai/{provider_model}', api_base: '{provider}', api_key: os.environ/PROVIDER_KEY }
      - model_name: demo-embed
        litellm_params: { model: openai/text-embedding-3-small, api_base: '{provider}', api_key: os.environ/PROVIDER_KEY }
    litellm_settings: { set_verbose: false, json_logs: true, request_timeout: 600 }
ready: /health/liveliness
version: >-
  "$(dirname "$(readlink -f "$(command -v litellm)")")/python" -c 'import importlib.metadata as m; print(m.version("litellm"))'
installed: >-
  "$(dirname "$(readlink -f "$(command -v litellm)")")/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'
