import type { Workers } from '../settings/workers';
import { ConfigError } from '../validation/problems';
import { variable, type Environment } from './environment';
import type { ConfigText, OtherFormat } from './other-format';
import type { SecretFiles } from './secret-files';
import { readTextFile } from './text-file';

export interface ConfigOptions {
  readonly flags: { readonly config?: string; readonly host?: string; readonly port?: string };
  /** The default is a single process. */
  readonly workers?: Workers;
  readonly otherFormat?: OtherFormat;
  /** Reads the files that `${file:...}` names. Without this, such a reference is a problem. */
  readonly secretFiles?: SecretFiles;
  /** The warnings from reading `.env`. */
  readonly warnings?: readonly string[];
}

/** Returns the path of the config file, if a flag or a variable names one. */
export function configPath({ flags, otherFormat }: ConfigOptions, environment: Environment): string | undefined {
  const own = flags.config ?? variable(environment, 'SLUICE_CONFIG');
  if (own !== undefined || otherFormat === undefined || variable(environment, 'SLUICE_CONFIG_INLINE')) return own;
  return variable(environment, otherFormat.pathVariable);
}

/** Returns the text of the config file or of `SLUICE_CONFIG_INLINE`, if there is either. */
export function findConfigText(options: ConfigOptions, environment: Environment): ConfigText | undefined {
  const path = configPath(options, environment);
  // The text is not trimmed, because the first line's indentation is part of the YAML.
  const inline = variable(environment, 'SLUICE_CONFIG_INLINE') && environment.SLUICE_CONFIG_INLINE;
  if (path !== undefined && inline !== undefined && options.flags.config === undefined) {
    throw new ConfigError(['SLUICE_CONFIG and SLUICE_CONFIG_INLINE are both set. Keep one.']);
  }
  if (path !== undefined) return { name: path, text: readTextFile(path) };
  return inline === undefined ? undefined : { name: 'SLUICE_CONFIG_INLINE', text: inline };
}
