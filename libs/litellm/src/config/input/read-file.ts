import { dirname, resolve } from 'node:path';
import { ConfigError, readTextFile, type ConfigText, type Environment } from '@sluice/config';
import { Notices } from '../notices';
import { parsePyYaml } from './pyyaml';
import { Section } from './section';
import { isList, isMapping, namesOf, type Mapping, type Value } from './values';
import { Variables } from './variables';

const LITELLM_KEYS = ['model_list', 'litellm_settings', 'general_settings', 'router_settings', 'include'];
const KEY_AT_LINE_START = new RegExp(`^(?:${LITELLM_KEYS.join('|')})\\s*:`, 'im');

/** A parsed LiteLLM file, with its includes merged and its references to variables resolved. */
export interface LitellmFile {
  readonly top: Section;
  readonly general: Section;
  readonly litellm: Section;
  readonly router: Section;
  readonly variables: Variables;
  readonly notices: Notices;
  /** True during an import. Unset variables are then kept, because they may be set where the new file is served. */
  readonly keepsUnset: boolean;
}

/** Parses a LiteLLM file. Returns `undefined` for a file that is not LiteLLM's. */
export function readFile(source: ConfigText, environment: Environment, keepsUnset: boolean): LitellmFile | undefined {
  const notices = new Notices();
  let main: Section;
  try {
    main = new Section('', parsePyYaml(source.name, source.text, notices), notices);
  } catch (error) {
    if (KEY_AT_LINE_START.test(source.text)) throw error;
    return undefined;
  }
  const has = (key: string): boolean => main.peek(key) !== undefined;
  const isLitellmFile = LITELLM_KEYS.some(has) || KEY_AT_LINE_START.test(source.text);
  if (!isLitellmFile || has('providers') || has('models')) return undefined;
  const { environment_variables: declared = {}, ...rest } = withIncludes(main, source.name, notices);
  if (!isMapping(declared)) throw new ConfigError(['environment_variables: expected a mapping']);
  const variables = new Variables(environment, declared);
  return fileOf(variables.resolve(rest), variables, notices, keepsUnset);
}

/** Opens the sections of a file whose references have been resolved. */
export function fileOf(content: Value, variables: Variables, notices: Notices, keepsUnset: boolean): LitellmFile {
  const top = new Section('', content, notices);
  const [general, litellm, router] = ['general', 'litellm', 'router'].map((name) => top.section(`${name}_settings`));
  return { top, general, litellm, router, variables, notices, keepsUnset } as LitellmFile;
}

/**
 * Merges the included files into the main one. Top-level lists are appended, and any other value is replaced in full.
 */
function withIncludes(main: Section, name: string, notices: Notices): Mapping {
  const { include = [], ...own } = main.all;
  if (!isList(include)) throw new ConfigError([`${name}: include: expected a list of files`]);
  const merged = new Map<string, Value | undefined>(Object.entries(own));
  for (const file of namesOf(include)) {
    const path = resolve(dirname(name), file);
    const content = parsePyYaml(path, readTextFile(path), notices);
    if (content !== null && !isMapping(content)) throw new ConfigError([`${path}: expected a mapping`]);
    for (const [key, value] of Object.entries(new Section('', content, notices).all)) {
      const before = merged.get(key);
      if (key === 'include') notices.notApplied(`${file}: include`, 'only the main file can include, as in LiteLLM');
      else if (isList(before) && isList(value)) merged.set(key, [...before, ...value]);
      else {
        if (before !== undefined) notices.add(key, `replaced whole by the one in ${file}, as in LiteLLM`);
        merged.set(key, value);
      }
    }
  }
  return Object.fromEntries(merged);
}
