import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020';
import { FOLDER } from './load';

/** The specification mixes in OpenAPI 3.0's words, and has `oneOf` lists whose branches overlap. */
function modernise(node: any): any {
  if (Array.isArray(node)) return node.map(modernise);
  if (typeof node !== 'object' || node === null) return node;
  const { nullable, oneOf, $recursiveRef: _ref, $recursiveAnchor: _anchor, discriminator: _tag, ...rest } = node;
  const schema = Object.fromEntries(
    Object.entries({ ...rest, ...(oneOf && { anyOf: oneOf }) }).map(([key, value]) => [key, modernise(value)]),
  );
  return nullable === true ? { anyOf: [schema, { type: 'null' }] } : schema;
}

const { components } = JSON.parse(readFileSync(join(FOLDER, 'spec/openapi.json'), 'utf8'));
// OpenAI's recorded streams have a null usage until they end, as Open Responses requires. Its specification omits that.
for (const part of components.schemas.Response.allOf) if (part.properties?.usage) part.properties.usage.nullable = true;
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
ajv.addSchema({ components: { schemas: modernise(components.schemas) } }, 'spec');

/** What is wrong with a value, by one of the specification's schemas. */
export function violations(schema: string, value: unknown) {
  const validate = ajv.getSchema(`spec#/components/schemas/${schema}`)!;
  if (validate(value)) return [];
  return [
    JSON.stringify(value).slice(0, 300),
    ...validate.errors!.slice(-4).map(({ instancePath, message }) => `${instancePath} ${message}`),
  ];
}
