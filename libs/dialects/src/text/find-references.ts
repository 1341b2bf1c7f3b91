import { JsonReader } from '../json/json-reader';

const REFERS = /^(?:file_ids?|previous_response_id)$/i;
/** In a tool's arguments or schema, such a name is the tool's own. */
const OWN_SHAPE = /^(?:input|arguments|metadata|parameters|input_schema|schema)$/;

/** The ids of the files and responses that a valid JSON body names. */
export function findReferences(bytes: Buffer): string[] {
  const reader = new JsonReader(bytes);
  const ids = new Set<string>();
  const visit = (name: string): void => {
    const type = reader.peek();
    if (type === 'string' && REFERS.test(name)) ids.add(reader.readString());
    else if (type === 'array')
      for (let more = reader.openArray(); more; more = reader.nextItem()) visit(REFERS.test(name) ? name : '');
    else if (type !== 'object' || OWN_SHAPE.test(name)) reader.skipValue();
    else for (let more = reader.openObject(); more; more = reader.nextMember()) visit(reader.readName());
  };
  visit('');
  return [...ids];
}
