import type { Environment } from './environment';

/** The text of a config file, before it is parsed. */
export interface ConfigText {
  /** The file's path, or the name of the variable that held the text. */
  readonly name: string;
  readonly text: string;
}

/** An entry in a file's list of deployments. A format may skip an entry that it cannot serve, and serve the others. */
export interface ListedDeployment {
  /** An id that stays the same across reloads for as long as the entry means the same. */
  readonly id: string;
  /** The name that clients use, if the entry has one. */
  readonly model: string | undefined;
  /** Where the entry is in the file, and why it is skipped. Absent if the entry is served. */
  readonly skipped?: string;
}

export interface TranslatedConfig {
  /** The same configuration in Sluice's format. */
  readonly text: string;
  /** The environment, including any variables that the file itself sets. */
  readonly environment: Environment;
  readonly warnings: readonly string[];
  readonly deployments: readonly ListedDeployment[];
}

/** Another gateway's config format, which is translated to Sluice's on every load. */
export interface OtherFormat {
  /** The `SLUICE_*` variables that the translator reads. */
  readonly variables: readonly string[];
  /** The variable that names the config file when none of Sluice's flags or variables does. */
  readonly pathVariable: string;
  /** Maps Sluice's variables to the other gateway's equivalents, which apply with any file or with none. */
  readonly aliases?: Readonly<Record<string, string>>;
  /**
   * Returns `undefined` for a file that is not in this format. Throws a `ConfigError` for one that cannot be served.
   */
  translate(source: ConfigText, environment: Environment): TranslatedConfig | undefined;
}
