import { invalidRequest, type GatewayError } from '@sluice/core';
import { JsonPaths, forEachChild } from '../json/json-paths';
import { JsonReader } from '../json/json-reader';

/** The most files, responses or items that one request or one batch may name. */
export const MAX_REFERENCES = 10_000;

const REFERS = /^(?:file_ids?|previous_response_id)$/iu;

/** The positions of tools' arguments, schemas and metadata, where a field's name means nothing to the provider. */
const FREE_FORM = JsonPaths.of(
  [
    'metadata',
    'messages.*.content.*.input',
    'input.*.arguments',
    'tools.*.parameters',
    'tools.*.function.parameters',
    'tools.*.input_schema',
    'tools.*.input_examples',
    'tools.*.tools.*.parameters',
    'functions.*.parameters',
    'response_format.json_schema.schema',
    'text.format.schema',
    'output_format.schema',
    'output_config.format.schema',
  ].map((path) => [path, true] as const),
);

/** The ids of the files and responses that a valid JSON body names. It stops and throws as soon as there are too many. */
export function findReferences(bytes: Buffer): string[] {
  const reader = new JsonReader(bytes);
  const ids = new Set<string>();
  let mentions = 0;
  const visit = (position: JsonPaths<true> | undefined, refers: boolean): void => {
    if (position?.label) return reader.skipValue();
    if (!refers || reader.peek() !== 'string') {
      return forEachChild(reader, (name) => visit(position?.child(name), name === '*' ? refers : REFERS.test(name)));
    }
    if (++mentions > MAX_REFERENCES) throw tooManyReferences();
    ids.add(reader.readString());
  };
  visit(FREE_FORM, false);
  return [...ids];
}

export function tooManyReferences(): GatewayError {
  return invalidRequest('invalid_value', `The request names more than the limit of ${MAX_REFERENCES} files or items.`);
}
