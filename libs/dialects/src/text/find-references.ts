import { BODY_LAYOUTS } from '../client-dialects';
import { JsonPaths, forEachChild } from '../json/json-paths';
import { JsonReader } from '../json/json-reader';
import { MAX_REFERENCES, tooManyReferences } from './object-ids';

const REFERS = /^(?:file_ids?|previous_response_id)$/iu;

/** The positions of tool arguments, schemas and metadata, where field names mean nothing to the provider. */
const FREE_FORM = JsonPaths.of(
  ['metadata', ...BODY_LAYOUTS.flatMap(({ freeFormPaths }) => freeFormPaths)].map((path) => [path, true] as const),
);

/**
 * Returns the ids of the files and responses that a valid JSON body refers to. Throws as soon as there are too many.
 */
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
