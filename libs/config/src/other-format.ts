import type { Environment } from './environment';

export interface ConfigSource {
  /** A file's path, or the variable that held the text. */
  readonly name: string;
  readonly text: string;
}

export interface Translated {
  /** The same configuration in this gateway's format. */
  readonly text: string;
  /** With any variables that the file itself sets. */
  readonly environment: Environment;
  readonly warnings: readonly string[];
}

/** Another gateway's way to write a configuration. */
export interface OtherFormat {
  /** The `SLUICE_*` variables that it reads. */
  readonly variables: readonly string[];
  /** It names the file when nothing of ours does. */
  readonly pathVariable: string;
  /** `undefined` for a file that is not of this format. Throws `ConfigError` for one that cannot be served. */
  translate(source: ConfigSource, environment: Environment): Translated | undefined;
}
