/** A team's id starts with its name, which cannot contain this character. */
const SEPARATOR = '#';

export function teamNameOf(id: string): string {
  return id.split(SEPARATOR, 1)[0] as string;
}

/** Names one of the teams that have had `name`. They are numbered from 1, in the order of their creation. */
export function numberedTeamName(name: string, number: number): string {
  return `${name}${SEPARATOR}${number}`;
}
