import assert from 'node:assert/strict';
import { ByteList } from '@sluice/core';
import { CLIENT_DIALECTS, type ClientRequest } from '@sluice/dialects';
import { withPathFields } from '../../../libs/dialects/src/path-api';
import { checkPlans } from '../plans';
import { MARKS, parsed, reshape } from '../input';
import { refusal } from '../outcomes';

export { PATH_REQUESTS as seeds } from '../seeds/path-requests';
export const words = [...MARKS, '"model":"other",', '"stream":true,', '"inline_data"', '"NONE"', '"fileData"'];

const ACTIONS = [CLIENT_DIALECTS.gemini, CLIENT_DIALECTS.converse].flatMap(({ pathApi }) => pathApi!.actions);

export async function check(data: Buffer) {
  const bytes = reshape(data);
  for (const action of ACTIONS) {
    let body: ByteList;
    let request: ClientRequest;
    try {
      body = withPathFields(ByteList.of(bytes), action, 'from-url');
      request = action.scan(body);
    } catch (error) {
      refusal(error);
      continue;
    }
    assert.deepEqual([request.model, request.stream], ['from-url', action.stream], 'the body overruled the URL');
    await checkPlans(request, parsed(body.join().toString()));
  }
}
