import { LineCounter, isMap, isNode, isScalar, isSeq, parseDocument, visit, type Document, type YAMLError } from 'yaml';
import { ConfigError, formatPath, type Path } from '../validation/problems';
import type { Raw } from '../validation/section';
import { Literal, rememberTypes } from '../validation/typed-values';
import type { Environment } from './environment';
import { resolveReferences } from './references';
import type { SecretFiles } from './secret-files';

const MAX_FILE_LENGTH = 16 * 2 ** 20;
const MAX_NESTING = 32;
/** Nested YAML aliases multiply, so a short file can expand to a huge number of values. */
const MAX_VALUES = 1_000_000;

/**
 * A parsed YAML or JSON file with its references filled in. The line of any key can be looked up for errors.
 */
export class ConfigFile {
  readonly content: Raw;
  /** The names of the variables that the file refers to. */
  readonly referenced = new Set<string>();
  private readonly lines = new LineCounter();
  private readonly document: Document;
  private readonly problems: string[] = [];
  private values = 0;

  constructor(
    private readonly name: string,
    text: string,
    private readonly environment: Environment,
    /** True if the text was translated from another format, so that its line numbers would mislead. */
    private readonly isTranslated = false,
    /** Without this, the text may not refer to files. */
    private readonly secretFiles?: SecretFiles,
  ) {
    if (text.length > MAX_FILE_LENGTH) throw new ConfigError([`${name}: is larger than the limit of 16MiB`]);
    const typo = /^[ \t]*\/\/|^[ \t-]*\u00a0|^[ \t-]*[\w-]+(?:\u00a0|:\u00a0)/m.exec(text);
    if (typo !== null) {
      const what = typo[0].endsWith('/')
        ? 'a comment starts with #, not //'
        : 'there is a non-breaking space; use a plain one';
      throw new ConfigError([`${name}:${text.slice(0, typo.index + typo[0].length).split('\n').length}: ${what}`]);
    }
    // Pretty errors quote the line, which may hold a secret. The library's own check for repeated keys is quadratic.
    this.document = parseDocument(text, {
      lineCounter: this.lines,
      merge: true,
      prettyErrors: false,
      uniqueKeys: false,
    });
    const [syntaxError] = [...this.document.errors, ...this.document.warnings];
    if (syntaxError !== undefined) throw new ConfigError([this.describeSyntax(syntaxError, text)]);
    this.content = this.toRaw(this.toValues(), []);
    if (this.content === undefined) this.problems.push(`${name}: is empty`);
    if (this.problems.length > 0) throw new ConfigError(this.problems);
  }

  /** Returns where a path is in the file, such as `sluice.yaml:12: models.fast.targets[0]`. */
  locate(path: Path): string {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const step of path) {
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
      node = isSeq(node) ? node.items[step as number] : pair?.value;
      const mark = pair?.key ?? node;
      if (!isNode(mark)) break;
      offset = mark.range?.[0] ?? offset;
    }
    return this.lineAt(offset) + (path.length === 0 ? '' : `: ${formatPath(path)}`);
  }

  private lineAt(offset: number): string {
    return this.isTranslated ? `${this.name}, as translated` : `${this.name}:${this.lines.linePos(offset).line}`;
  }

  private describeSyntax(syntaxError: YAMLError, text: string): string {
    const line = text.split('\n')[this.lines.linePos(syntaxError.pos[0]).line - 1] ?? '';
    const hint = /[{[,][^"']*\$\{/.test(line) ? ' Inside { } or [ ], put quotes around "${NAME}".' : '';
    const problem =
      syntaxError.code === 'MULTIPLE_DOCS' ? 'there is more than one document' : withoutQuotation(syntaxError.message);
    return `${this.lineAt(syntaxError.pos[0])}: not valid YAML or JSON: ${problem}.${hint}`;
  }

  private toValues(): unknown {
    try {
      visit(this.document, {
        Scalar(_key, node) {
          if (typeof node.value === 'number' || typeof node.value === 'boolean')
            node.value = new Literal(node.source ?? '', node.value);
        },
        Map: (_key, node) => this.checkKeys(node.items.map(({ key }) => key)),
      });
      return this.document.toJS({ mapAsMap: true, maxAliasCount: 10_000 });
    } catch (error) {
      throw new ConfigError([`${this.name}: not valid YAML or JSON: ${withoutQuotation((error as Error).message)}`]);
    }
  }

  private checkKeys(keys: readonly unknown[]): void {
    const seen = new Set<string | undefined>();
    for (const key of keys.filter(isScalar)) {
      if (seen.has(key.source))
        this.problems.push(`${this.lineAt(key.range?.[0] ?? 0)}: "${key.source}" appears twice`);
      if (key.source !== '<<') seen.add(key.source);
    }
  }

  private toRaw(value: unknown, path: Path): Raw {
    if (path.length > MAX_NESTING || ++this.values > MAX_VALUES) {
      throw new ConfigError([`${this.name}: has more than ${MAX_NESTING} levels or ${MAX_VALUES} values`]);
    }
    if (typeof value === 'string') return this.interpolate(value, path);
    if (value instanceof Literal) return value.toString();
    if (Array.isArray(value)) return value.map((item, i) => this.toRaw(item, [...path, i]));
    if (!(value instanceof Map)) return undefined;
    const raw = new Map([...value].map(([key, item]) => [String(key), this.toRaw(item, [...path, String(key)])]));
    return rememberTypes(raw, value);
  }

  /**
   * Fills in the references in one parsed value. Parsing comes first, so that no variable can change the file's
   * structure.
   */
  private interpolate(text: string, path: Path): string {
    if (!text.includes('${')) return text;
    const { value, variables, problems } = resolveReferences(text, this.environment, this.secretFiles);
    for (const name of variables) this.referenced.add(name);
    for (const problem of problems) this.problems.push(`${this.locate(path)}: ${problem}`);
    return value;
  }
}

/** Removes the source text that the YAML library quotes after a colon in its messages, because it may hold a secret. */
export function withoutQuotation(message: string): string {
  return message.replace(/(?:: |\n).*/s, '');
}
