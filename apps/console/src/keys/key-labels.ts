export interface NamedKey {
  readonly id: string;
  readonly name: string;
  readonly team?: string | null;
}

/** Returns each key's label by id. Keys with the same name get their team, and then the end of their id if need be. */
export function keyLabels(keys: readonly NamedKey[]): Map<string, string> {
  const withTeam = ({ name, team }: NamedKey): string => `${name} (${team ?? 'no team'})`;
  const unique = [...new Map(keys.map((key) => [key.id, key])).values()];
  const [byName, byTeam] = [tally(unique.map(({ name }) => name)), tally(unique.map(withTeam))];
  const labelOf = (key: NamedKey): string => {
    if (byName.get(key.name) === 1) return key.name;
    return byTeam.get(withTeam(key)) === 1 ? withTeam(key) : `${withTeam(key)} …${key.id.slice(-6)}`;
  };
  return new Map(unique.map((key) => [key.id, labelOf(key)]));
}

function tally(texts: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}
