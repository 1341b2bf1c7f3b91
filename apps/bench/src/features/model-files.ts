export interface Model {
  readonly name: string;
  /** The model's name at the provider. */
  readonly upstream: string;
}

/** Returns the `sluice` target's config file, with the given models. */
export function sluiceFile(models: readonly Model[]): object {
  const price = { input: 0.15, output: 0.6 };
  return {
    providers: { fake: { type: 'openai', base_url: '{provider}', api_key: '${PROVIDER_KEY}' } },
    models: Object.fromEntries(
      models.map(({ name, upstream }) => [name, { targets: [{ provider: 'fake', model: upstream, price }] }]),
    ),
  };
}

/** Returns the equivalent of `sluiceFile` in LiteLLM's config format. */
export function litellmFile(models: readonly Model[]): object {
  const shared = {
    api_base: '{provider}',
    api_key: 'os.environ/PROVIDER_KEY',
    input_cost_per_token: 0.15e-6,
    output_cost_per_token: 0.6e-6,
  };
  return {
    model_list: models.map(({ name, upstream }) => ({
      model_name: name,
      litellm_params: { model: `openai/${upstream}`, ...shared },
    })),
  };
}
