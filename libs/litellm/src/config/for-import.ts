import { ConfigError, readTextFile, type Environment } from '@sluice/config';
import { stringify } from 'yaml';
import { translate } from './translate';
import { rendered } from './input/values';

export interface ImportedConfig {
  readonly text: string;
  readonly warnings: readonly string[];
}

/** Translates a LiteLLM file for `sluice import`. References to variables stay references in the new file. */
export function importConfig(path: string, environment: Environment, keepsNames = false): ImportedConfig {
  const translation = translate({ name: path, text: readTextFile(path) }, environment, true, !keepsNames);
  if (translation === undefined) throw new ConfigError([`${path}: is not a LiteLLM file, since it has no model_list.`]);
  const { document, file } = translation;
  const content = rendered(document, ({ spelling, value, variables }) => {
    for (const name of value === undefined ? variables : []) {
      if (environment[name]?.trim()) continue;
      file.notices.add(name, 'not set here. Set it where the new file is served, or remove what needs it');
    }
    return spelling;
  });
  for (const name of file.variables.leftOver)
    file.notices.add(`environment_variables.${name}`, 'not written. Set it in the environment if it is needed');
  const text = stringify(content, { lineWidth: 0, aliasDuplicateObjects: false });
  if (
    /^ +(?:api_key|master_key|secret_access_key|session_token|credentials_json|client_secret|x-api-key|authorization): (?!(?:\w+ )?\$\{)|^ +\w+_url: \S+:[^$\s/]+@/m.test(
      text,
    )
  )
    file.notices.add(path, 'it contains a secret in plain text, and so does the new file');
  return { text, warnings: file.notices.lines };
}
