import { ConfigError, variable, type Environment, type OtherFormat, type Snapshot } from '@sluice/config';
import type * as Translator from './config/for-serving';
import { ACKNOWLEDGE, SECTION, SWITCH } from './names';

/** A file that has none of these words is not LiteLLM's, so the translator is not loaded for it. */
const LITELLM_WORDS = /model_list|(?:litellm|general|router)_settings|\binclude["']?\s*:/i;

export const LITELLM_FORMAT: OtherFormat = {
  variables: [SWITCH, ACKNOWLEDGE],
  pathVariable: 'CONFIG_FILE_PATH',
  aliases: { SLUICE_TLS_CERT_FILE: 'SSL_CERTFILE_PATH', SLUICE_TLS_KEY_FILE: 'SSL_KEYFILE_PATH' },
  translate(source, environment) {
    readSwitch(environment);
    if (!LITELLM_WORDS.test(source.text)) return undefined;
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- A reload cannot wait, and the bundler must see it.
    return (require('./config/for-serving') as typeof Translator).served(source, environment);
  },
};

/** Returns true if LiteLLM's routes and headers are served. */
export function usesLitellm({ extensions }: Snapshot, environment: Environment): boolean {
  return readSwitch(environment) ?? extensions.has(SECTION);
}

function readSwitch(environment: Environment): boolean | undefined {
  const value = variable(environment, SWITCH);
  if (value === undefined) return undefined;
  if (/^(?:true|yes|on|1|false|no|off|0)$/i.test(value)) return /^(?:true|yes|on|1)$/i.test(value);
  throw new ConfigError([`${SWITCH}: expected true or false, not ${JSON.stringify(value.slice(0, 80))}`]);
}
