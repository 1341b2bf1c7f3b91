import type { Environment } from './environment';

export interface ConfigSource {
  /** A file's path, or the variable that held the text. */
  readonly name: string;
  readonly text: string;
}

/** One entry of a file's list of deployments. A format may skip an entry that it cannot serve, and go on. */
export interface ListedDeployment {
  /** Stays the same across reloads for as long as the entry means the same. */
  readonly id: string;
  /** The name that clients use, if the entry has one. */
  readonly model: string | undefined;
  /** Where the entry is and why it is skipped. Absent if it is served. */
  readonly skipped?: string;
}

export interface Translated {
  /** The same configuration in this gateway's format. */
  readonly text: string;
  /** With any variables that the file itself sets. */
  readonly environment: Environment;
  readonly warnings: readonly string[];
  readonly deployments: readonly ListedDeployment[];
}

/** Another gateway's way to write a configuration. */
export interface OtherFormat {
  /** The `SLUICE_*` variables that it reads. */
  readonly variables: readonly string[];
  /** It names the file when nothing of ours does. */
  readonly pathVariable: string;
  /** Its variables that stand in for ours, by our name. They apply with any file, or with none. */
  readonly aliases?: Readonly<Record<string, string>>;
  /** `undefined` for a file that is not of this format. Throws `ConfigError` for one that cannot be served. */
  translate(source: ConfigSource, environment: Environment): Translated | undefined;
}
