import { Configuration, openConfiguration } from '@sluice/catalog';
import type { ConfigOptions, Workers } from '@sluice/config';
import { LITELLM_FORMAT } from '@sluice/litellm';
import { PRESETS } from '@sluice/providers';

/** Loads the configuration as `serve` would, for a command that serves nothing. The demo's provider is not started. */
export function offlineConfig(flags: ConfigOptions['flags'], workers?: Workers): Promise<Configuration> {
  const startDemo = (): Promise<string> => Promise.resolve('http://127.0.0.1/v1');
  return openConfiguration({ flags, workers, vendors: PRESETS, startDemo, otherFormat: LITELLM_FORMAT });
}
