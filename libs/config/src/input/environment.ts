import { Settings, variableFor } from '../settings/settings';
import { nearest } from '../validation/problems';
import { describeSection } from '../validation/section';

export type Environment = Readonly<Record<string, string | undefined>>;

/**
 * Matches the variables that Kubernetes sets in every pod of a namespace with a Service named `sluice` or `sluice-...`.
 */
const SERVICE_LINK = /_SERVICE_(?:HOST|PORT)|_PORT_\d+_(?:TCP|UDP)/;

/**
 * Returns a variable's trimmed value. Blank counts as unset, because Helm charts and Compose files produce blanks for
 * "none".
 */
export function variable(environment: Environment, name: string): string | undefined {
  const value = Object.hasOwn(environment, name) ? environment[name]?.trim() : undefined;
  return value === '' ? undefined : value;
}

/** Returns a warning for each `SLUICE_*` variable that nothing reads. `referenced` holds those that the file reads. */
export function unknownVariables(environment: Environment, referenced: ReadonlySet<string>): string[] {
  const known = [
    ...describeSection(Settings).map(({ key }) => variableFor(key)),
    'SLUICE_CONFIG',
    'SLUICE_CONFIG_INLINE',
    'SLUICE_WORKERS',
    'SLUICE_TEAMS',
    'SLUICE_KEYS',
    'SLUICE_DENIED_KEYS',
    'SLUICE_URL',
    'SLUICE_ADMIN_KEY',
    'SLUICE_API_KEY',
  ];
  return Object.entries(environment)
    .filter(([name]) => /^SLUICE_/i.test(name) && !known.includes(name) && !referenced.has(name))
    .filter(([name, value]) => !SERVICE_LINK.test(name) && !value?.startsWith('tcp://'))
    .map(([name]) => {
      const bare = name.toUpperCase().slice('SLUICE_'.length);
      const meant = known.includes(bare) ? bare : nearest(name.toUpperCase(), known);
      return `${name} is not a setting and is ignored. The nearest is ${meant}.`;
    });
}
