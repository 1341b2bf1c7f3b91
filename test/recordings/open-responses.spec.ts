import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020';
import { Fleet } from '../support/fleet';
import { FOLDER } from './load';

const { components } = JSON.parse(readFileSync(join(FOLDER, 'spec/open-responses/openapi.json'), 'utf8'));
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
ajv.addSchema({ components }, 'spec');

const EVENT_SCHEMAS = new Map(
  Object.entries<any>(components.schemas)
    .filter(([name]) => name.endsWith('StreamingEvent'))
    .map(([name, schema]) => [schema.properties.type.enum[0], name]),
);

function violations(schema: string | undefined, value: any): string[] {
  const validate = ajv.getSchema(`spec#/components/schemas/${schema}`);
  if (validate === undefined) return [`${value.type} is not in the specification`];
  return validate(value) ? [] : validate.errors!.map((error) => `${schema} ${error.instancePath} ${error.message}`);
}

const schema = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };
const REQUESTS = [
  { input: 'Hi' },
  { input: 'Hi', reasoning: { effort: 'low' }, include: ['reasoning.encrypted_content'], store: false },
  { input: 'Hi', tools: [{ type: 'function', name: 'weather', parameters: schema }], tool_choice: 'required' },
  { input: 'Hi', text: { format: { type: 'json_schema', name: 'place', schema } } },
  { input: '[fake: tokens=50]', max_output_tokens: 16, text: { verbosity: 'low' } },
];

let fleet: Fleet;
beforeAll(async () => {
  fleet = await Fleet.start();
});

async function eventsOf(request: object): Promise<any[]> {
  const text = await (await fleet.gateway.send('/v1/responses', { ...request, stream: true })).text();
  return [...text.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data!));
}

const eventViolations = (events: any[]) => events.flatMap((event) => violations(EVENT_SCHEMAS.get(event.type), event));

describe.each(['chat', 'responses', 'anthropic', 'gemini', 'bedrock'])('Open Responses through %s', (model) => {
  test.each(REQUESTS)('the response and the events of %j are valid', async (request) => {
    const response = await fleet.gateway.send('/v1/responses', { model, ...request });
    expect(violations('ResponseResource', await response.json())).toEqual([]);
    const events = await eventsOf({ model, ...request });
    expect(events.at(-1).type).toMatch(/^response\.(?:completed|incomplete)$/);
    expect(eventViolations(events)).toEqual([]);
  });

  test('the events of a stream that fails are valid', async () => {
    const events = await eventsOf({ model, input: '[fake: tokens=9 error=3]' });
    expect(events.slice(-2).map(({ type }) => type)).toEqual(['error', 'response.failed']);
    expect(eventViolations(events)).toEqual([]);
  });
});
