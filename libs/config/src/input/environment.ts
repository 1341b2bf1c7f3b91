import { Settings, variableFor } from '../settings/settings';
import { nearest } from '../validation/problems';
import { describeSection } from '../validation/section';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Kubernetes sets these in every pod of a namespace that has a Service named `sluice` or `sluice-...`. */
const SERVICE_LINK = /_SERVICE_(?:HOST|PORT)|_PORT_\d+_(?:TCP|UDP)/;

/** A variable's value. Blank counts as unset, since charts and compose files produce blanks for "none". */
export function variable(environment: Environment, name: string): string | undefined {
  const value = Object.hasOwn(environment, name) ? environment[name]?.trim() : undefined;
  return value === '' ? undefined : value;
}

/** A warning for each `SLUICE_*` variable that nothing reads. `referenced` holds those that the file does. */
export function unknownVariables(environment: Environment, referenced: ReadonlySet<string>): string[] {
  const known = [
    ...describeSection(Settings).map(({ key }) => variableFor(key)),
    'SLUICE_CONFIG',
    'SLUICE_CONFIG_INLINE',
    'SLUICE_TEAMS',
    'SLUICE_KEYS',
    'SLUICE_URL',
    'SLUICE_ADMIN_KEY',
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
