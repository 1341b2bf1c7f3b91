/** A model name in which each `*` stands for one or more characters. Matching never backtracks. */
export class ModelPattern {
  private readonly literals: readonly string[];

  constructor(readonly text: string) {
    this.literals = text.split('*');
  }

  get stars(): number {
    return this.literals.length - 1;
  }

  /** The number of literal characters. If two patterns match a name, the more specific one wins. */
  get specificity(): number {
    return this.text.length - this.stars;
  }

  /** Returns the text that each star matches in `name`, or `undefined` if the name does not match. */
  match(name: string): string[] | undefined {
    const [first = '', ...rest] = this.literals;
    if (rest.length === 0) return name === first ? [] : undefined;
    if (!name.startsWith(first)) return undefined;
    const captures: string[] = [];
    let at = first.length;
    for (const [i, literal] of rest.entries()) {
      const found = i === rest.length - 1 ? name.length - literal.length : name.indexOf(literal, at + 1);
      if (found <= at || !name.startsWith(literal, found)) return undefined;
      captures.push(name.slice(at, found));
      at = found + literal.length;
    }
    return captures;
  }

  /** Returns the pattern with its stars replaced by `captures`, in order. */
  fill(captures: readonly string[]): string {
    return this.literals.reduce((name, literal, i) => name + (captures[i - 1] ?? '') + literal);
  }
}
