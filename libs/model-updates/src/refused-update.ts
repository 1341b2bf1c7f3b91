const MAX_SHOWN = 5;

/** An overlay was read, but is invalid or implausible. */
export class RefusedUpdate extends Error {
  constructor(problems: readonly string[]) {
    const shown = problems.slice(0, MAX_SHOWN).map((problem) => problem.slice(0, 300).replace(/\.$/, ''));
    const more = problems.length > MAX_SHOWN ? `; and ${problems.length - MAX_SHOWN} more problems` : '';
    const list = shown.join('; ') + more;
    super(`The overlay has a problem: ${list}${list.endsWith('?') ? '' : '.'}`);
  }
}
