import type { ConfigText, Environment, TranslatedConfig } from '@sluice/config';
import { VARIABLE_REASONS, reasonFor } from './reasons';
import { translate } from './translate';
import { rendered, resolved } from './input/values';

/**
 * Translates a LiteLLM file for serving. The result is the file that an import would write, with its references filled
 * in.
 */
export function served(source: ConfigText, environment: Environment): TranslatedConfig | undefined {
  const translation = translate(source, environment, false);
  if (translation === undefined) return undefined;
  const { document, file, listed } = translation;
  const isRead = (name: string): boolean => /^(?:SLUICE|OTEL)_|_PROXY$|^(?:HOST|PORT)$/i.test(name);
  for (const name of file.variables.leftOver.filter((other) => !isRead(other) && !reasonFor(VARIABLE_REASONS, other)))
    file.notices.notApplied(`environment_variables.${name}`, 'no setting reads it');
  return {
    text: JSON.stringify(rendered(document, resolved)),
    environment: file.variables.environment,
    warnings: file.notices.lines,
    deployments: listed,
  };
}
