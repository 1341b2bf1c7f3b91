/** A team's id starts with its name, which cannot contain this character. */
const SEPARATOR = '#';

export function teamNameOf(id: string): string {
  return id.split(SEPARATOR, 1)[0] as string;
}

/** Returns a name such as `search#2`. The teams that have had a name are numbered from 1, in order of creation. */
export function numberedTeamName(name: string, number: number): string {
  return `${name}${SEPARATOR}${number}`;
}
