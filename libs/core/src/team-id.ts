/** A team's id starts with its name, which cannot contain this character. */
const SEPARATOR = '#';

export function teamNameOf(id: string): string {
  return id.split(SEPARATOR, 1)[0] as string;
}
