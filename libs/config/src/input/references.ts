import type { Environment } from './environment';
import type { SecretFiles } from './secret-files';

/** `${file:-text}` is the variable `file` with a default. A path ends at the first `:-` or `}`. */
const REFERENCE = /\$\$\{|\$\{(?:([A-Za-z_]\w*)|file:(?!-)((?:(?!:-|\$\{)[^}\n]){1,4096}))(?::-([^}]*))?\}|\$\{/g;

const MALFORMED = 'expected ${NAME} or ${NAME:-default}. Write $${ for a plain ${, and ${file:/path} for a file.';

export interface ResolvedValue {
  /** The text with its references filled in. It is valid only if there are no problems. */
  readonly value: string;
  /** The names of the variables and the paths of the files that the text refers to, whether or not they exist. */
  readonly variables: readonly string[];
  readonly files: readonly string[];
  readonly problems: readonly string[];
}

/**
 * Fills in the `${NAME}` and `${file:/path}` references in one value. What they supply is not searched for more
 * references. Without `secretFiles`, no file is opened, and a reference to one is a problem.
 */
export function resolveReferences(text: string, environment: Environment, secretFiles?: SecretFiles): ResolvedValue {
  const [variables, files, problems]: [string[], string[], string[]] = [[], [], []];
  const refuse = (problem: string): string => {
    problems.push(problem);
    return '';
  };
  const fromVariable = (name: string, fallback: string | undefined): string => {
    variables.push(name);
    const value = (Object.hasOwn(environment, name) && environment[name]) || fallback;
    return value ?? refuse(`the variable ${name} is not set`);
  };
  const fromFile = (path: string, fallback: string | undefined): string => {
    files.push(path);
    const reading = secretFiles?.read(path) ?? { fault: 'may not be read from here' };
    if ('text' in reading) return (reading.text || fallback) ?? refuse(`the file ${path} is empty`);
    return (reading.isMissing ? fallback : undefined) ?? refuse(`the file ${path} ${reading.fault}`);
  };
  const value = text.replace(REFERENCE, (whole, name?: string, path?: string, fallback?: string) => {
    if (name !== undefined) return fromVariable(name, fallback);
    if (path !== undefined) return fromFile(path.trim(), fallback);
    return whole === '$${' ? '${' : refuse(MALFORMED);
  });
  return { value, variables, files, problems };
}
