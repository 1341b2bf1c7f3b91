import type { LoadedConfiguration } from '@sluice/catalog';
import { isKnownModel } from '@sluice/dialects';
import { destinationOf } from '@sluice/providers';
import { unsentDefaults } from './unsent-defaults';

/**
 * Returns the warnings from loading the config, plus warnings for targets that are valid but probably not what the
 * operator meant.
 */
export function warningsFor({ warnings, catalog }: LoadedConfiguration): string[] {
  const found = [...warnings];
  for (const { name, targets } of catalog.models) {
    for (const config of targets) {
      const { provider, model, rulesOf } = config;
      if (rulesOf !== undefined && !isKnownModel(rulesOf)) {
        found.push(`The model "${name}" has a target that is like "${rulesOf}", and no rules are known for that.`);
      }
      const destination = destinationOf({ id: '', config, model });
      const { platform, dialects } = destination;
      for (const outcome of unsentDefaults(config, destination))
        found.push(`The model "${name}" has a default for "${provider.name}" that is not sent as it is: ${outcome}`);
      if (platform === 'vertex' && dialects[0] === 'messages' && provider.apiKey !== undefined) {
        found.push(
          `The model "${name}" uses Claude on Vertex, which takes no API key, and "${provider.name}" has one.`,
        );
      }
    }
  }
  return found;
}
