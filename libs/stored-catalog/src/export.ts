import { stringify } from 'yaml';
import { SECTIONS, type Fields } from '@sluice/catalog';
import { mapCredentials } from './credentials';
import type { Entry } from './entry';

/** Returns the stored entries as a config file, in which each credential is a reference to a variable. */
export function toYaml(entries: readonly Entry[], version: number): string {
  const variables = new Set<string>();
  const reference = (name: string, path: string): string => {
    const base = `${name}_${path.replace(/^headers\./, '')}`
      .toUpperCase()
      .replace(/\W/g, '_')
      .replace(/^(?=\d|SLUICE_)/, '_');
    let variable = base;
    for (let n = 2; variables.has(variable); n++) variable = `${base}_${n}`;
    variables.add(variable);
    return `\${${variable}}`;
  };
  const inFile = ({ kind, name, fields }: Entry): unknown =>
    kind === 'model' ? withoutReferences(fields) : mapCredentials(kind, fields, (path) => reference(name, path));
  const sections = Object.entries(SECTIONS).flatMap(([kind, section]) => {
    const own = entries.filter((entry) => entry.kind === kind);
    return own.length === 0 ? [] : [[section, new Map(own.map((entry) => [entry.name, inFile(entry)]))] as const];
  });
  const body = stringify(new Map(sections), { aliasDuplicateObjects: false, lineWidth: 0 });
  const needed = [...variables].map((variable) => `#   ${variable}\n`).join('');
  return `# Sluice's stored catalog, version ${version}.\n${needed && `# Credentials are not exported. Set these variables:\n${needed}`}${body}`;
}

/** A stored model's text is taken as it is, while a file's `${` starts a reference. */
function withoutReferences(fields: Fields): unknown {
  return JSON.parse(JSON.stringify(fields), (_key, value: unknown) =>
    typeof value === 'string' ? value.replaceAll('${', () => '$${') : value,
  );
}
