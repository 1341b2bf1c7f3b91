import assert from 'node:assert/strict';
import type { CallPlan, ClientRequest, Destination } from '@sluice/dialects';
import { CONTEXT, PROVIDERS, destination } from './attempt';
import { isRecord, parsed } from './input';
import { refusal } from './outcomes';

const DESTINATIONS = [
  ...Object.values(PROVIDERS),
  destination('mistral', 'mistral-large', 'openai', 'chat'),
  destination('vertex', 'claude-opus-4-1', 'vertex', 'messages'),
  destination('bedrock', 'meta.llama3', 'bedrock', 'converse'),
];

/** Prepares a request for every kind of provider. `sent` is the body that it was read from. */
export async function checkPlans(request: ClientRequest, sent: any) {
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

function checkPlan({ body, route, rewritten, dropped = '' }: CallPlan, { model, platform }: Destination, sent: any) {
  const written = parsed(body.join().toString());
  assert(isRecord(written), `the body for ${route} is not a JSON object`);
  assert.match(dropped, /^[ -~]*$/, 'what was dropped cannot be a header');
  if (platform === 'openai' || platform === 'anthropic') assert.equal(written.model, model);
  if (!rewritten) assert.deepEqual([written.messages, written.input], [sent.messages, sent.input]);
}
