import { variable, type Environment } from '@sluice/config';
import { Reference, isList, isMapping, textOf, type Mapping, type Text, type Value } from './values';

const REFERENCE = /^\s*os\.environ\/\s*(\S*)\s*$/i;

/** The environment as LiteLLM sees it: the file's `environment_variables` override the process's variables. */
export class Variables {
  private readonly own = new Map<string, Text>();
  private readonly used = new Set<string>();

  constructor(
    private readonly given: Environment,
    declared: Mapping,
  ) {
    for (const [name, raw] of Object.entries(declared)) {
      const value = this.resolve(raw ?? null);
      const text = value instanceof Reference ? value : textOf(value);
      if (text !== undefined) this.own.set(name.trim(), text);
    }
    this.used.clear();
  }

  get environment(): Environment {
    return { ...this.given, ...Object.fromEntries([...this.own].map(([name, text]) => [name, textOf(text)])) };
  }

  /** The variables that the file sets and that no setting has read. */
  get leftOver(): string[] {
    return [...this.own.keys()].filter((name) => !this.used.has(name));
  }

  get(name: string): Text {
    this.used.add(name);
    return this.own.get(name) ?? new Reference(`\${${name}}`, variable(this.given, name), [name]);
  }

  /** Returns the first of the variables that is set. */
  first(...names: readonly string[]): Text | undefined {
    return names.map((name) => this.get(name)).find((text) => textOf(text) !== undefined);
  }

  /**
   * Returns a variable only if the file sets it. This is for libraries that read the process's environment themselves.
   */
  declared(name: string): Text | undefined {
    return this.own.has(name) ? this.get(name) : undefined;
  }

  /** Replaces each `os.environ/NAME`, at any depth. */
  resolve(value: Value): Value {
    if (isList(value)) return value.map((item) => this.resolve(item));
    if (isMapping(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.resolve(item ?? null)]));
    const name = typeof value === 'string' ? REFERENCE.exec(value)?.[1] : undefined;
    return name === undefined ? value : this.get(name);
  }
}
