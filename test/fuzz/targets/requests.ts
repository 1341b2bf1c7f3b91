import assert from 'node:assert/strict';
import { ByteList, decodeText } from '@sluice/core';
import { scanCountRequest, type CallPlan, type ClientRequest, type Destination } from '@sluice/dialects';
import { CONTEXT, PROVIDERS, SCANNERS, destination } from '../attempt';
import { refusal } from '../outcomes';
import { MARKS, isRecord, parsed, reshape } from '../input';

export { REQUESTS as seeds } from '../seeds/requests';
export const words = [...MARKS, '"developer"', '"json_object"', '"none"', '"adaptive"', '"file_id":"f",', '"Model":1,'];

const DESTINATIONS = [
  ...Object.values(PROVIDERS),
  destination('mistral', 'mistral-large', 'openai', 'chat'),
  destination('vertex', 'claude-opus-4-1', 'vertex', 'messages'),
  destination('bedrock', 'meta.llama3', 'bedrock', 'converse'),
];

export async function check(data: Buffer) {
  const bytes = reshape(data);
  const sent = parsed(decodeText(bytes) ?? '');
  for (const scan of [...Object.values(SCANNERS), scanCountRequest]) {
    let request: ClientRequest;
    try {
      request = scan(ByteList.of(bytes));
    } catch (error) {
      const { code } = refusal(error);
      assert(code !== 'invalid_json' || !isRecord(sent), 'a JSON object was called invalid');
      continue;
    }
    assert.equal(request.model, sent.model);
    assert.equal(request.stream, sent.stream === true && scan !== scanCountRequest);
    for (const target of DESTINATIONS) {
      let plan;
      try {
        plan = await request.plan(target, CONTEXT);
      } catch (error) {
        assert.equal(refusal(error).status, 400);
        continue;
      }
      if ('body' in plan) checkPlan(plan, target, sent);
    }
  }
}

function checkPlan({ body, route, rewritten, dropped = '' }: CallPlan, { model, platform }: Destination, sent: any) {
  const written = parsed(body.join().toString());
  assert(isRecord(written), `the body for ${route} is not a JSON object`);
  assert.match(dropped, /^[ -~]*$/, 'what was dropped cannot be a header');
  if (platform === 'openai' || platform === 'anthropic') assert.equal(written.model, model);
  if (!rewritten) assert.deepEqual([written.messages, written.input], [sent.messages, sent.input]);
}
