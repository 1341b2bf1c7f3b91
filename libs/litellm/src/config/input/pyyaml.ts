import { ConfigError, withoutQuotation } from '@sluice/config';
import { LineCounter, isScalar, parseDocument, visit, type Scalar } from 'yaml';
import type { Notices } from '../notices';
import type { Value } from './values';

const MAX_LENGTH = 16 * 2 ** 20;
const MAX_NESTING = 24;
const MAX_VALUES = 1_000_000;

const NULL = /^(?:~|null|Null|NULL|)$/;
const TRUE = /^(?:true|True|TRUE|yes|Yes|YES|on|On|ON)$/;
const FALSE = /^(?:false|False|FALSE|no|No|NO|off|Off|OFF)$/;
const INTEGER = /^[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*)$/;
/** In YAML 1.1 a float needs a dot, and its exponent needs a sign, so `1e-6` is text. */
const FLOAT = /^(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$/;
const TYPE_TAG = /^tag:yaml\.org,2002:(?:int|float|bool|null)$/;

/** Reads YAML 1.1 as PyYAML's safe loader does, except that dates and integers above 2^53 stay text. */
export function parsePyYaml(name: string, text: string, notices: Notices): Value {
  if (text.length > MAX_LENGTH) throw new ConfigError([`${name}: is larger than the limit of 16MiB`]);
  const lines = new LineCounter();
  const at = (offset = 0): string => `${name}:${lines.linePos(offset).line}`;
  const options = { schema: 'failsafe', merge: true, uniqueKeys: false, prettyErrors: false, lineCounter: lines };
  const document = parseDocument(text, options);
  const [syntaxError] = document.errors;
  const space = /^[ \t-]*\u00a0|^[ \t-]*[\w-]+:?\u00a0/m.exec(text);
  if (space !== null) throw new ConfigError([`${at(space.index)}: there is a non-breaking space; use a plain one`]);
  if (syntaxError !== undefined)
    throw new ConfigError([`${at(syntaxError.pos[0])}: not valid YAML: ${withoutQuotation(syntaxError.message)}`]);
  visit(document, {
    Scalar(role, node) {
      if (node.tag !== undefined && !TYPE_TAG.test(node.tag) && !node.tag.endsWith(':str'))
        throw new ConfigError([`${at(node.range?.[0])}: has a YAML tag, which LiteLLM does not read either`]);
      if (role !== 'key') node.value = valueOf(node);
    },
    Map(_role, node) {
      const seen = new Set<unknown>();
      for (const { value, range } of node.items.map(({ key }) => key).filter(isScalar)) {
        if (typeof value === 'string' && seen.has(value))
          notices.add(`${at(range?.[0])}: "${value.slice(0, 80)}"`, 'appears twice, and only the last counts');
        seen.add(value);
      }
    },
  });
  let tree: unknown;
  try {
    tree = document.toJS({ mapAsMap: true, maxAliasCount: 10_000 });
  } catch (error) {
    throw new ConfigError([`${name}: not valid YAML: ${withoutQuotation((error as Error).message)}`]);
  }
  let values = 0;
  const plain = (value: unknown, depth: number): Value => {
    if (depth > MAX_NESTING || ++values > MAX_VALUES)
      throw new ConfigError([`${name}: has more than ${MAX_NESTING} levels or ${MAX_VALUES} values`]);
    if (Array.isArray(value)) return value.map((item) => plain(item, depth + 1));
    if (!(value instanceof Map)) return (value ?? null) as Value;
    return Object.fromEntries([...value].map(([key, item]) => [String(key), plain(item, depth + 1)]));
  };
  return plain(tree, 0);
}

function valueOf({ value, type, tag }: Scalar): unknown {
  const text = value ?? '';
  if (typeof text !== 'string' || (tag === undefined ? type !== 'PLAIN' : !TYPE_TAG.test(tag))) return value;
  if (NULL.test(text)) return null;
  if (TRUE.test(text) || FALSE.test(text)) return TRUE.test(text);
  const digits = text.replace(/^[-+]|_/g, '');
  const sign = text.startsWith('-') ? -1 : 1;
  if (FLOAT.test(text) || tag?.endsWith('float')) return sign * Number(digits);
  const integer = INTEGER.test(text) ? Number(digits.replace(/^0(?=\d)/, '0o')) : NaN;
  return Number.isSafeInteger(integer) ? sign * integer + 0 : text;
}
