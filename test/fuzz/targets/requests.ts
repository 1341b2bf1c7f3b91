import assert from 'node:assert/strict';
import { ByteList, decodeText } from '@sluice/core';
import { scanCountRequest, type ClientRequest } from '@sluice/dialects';
import { SCANNERS } from '../attempt';
import { checkPlans } from '../plans';
import { refusal } from '../outcomes';
import { MARKS, isRecord, parsed, reshape } from '../input';

export { REQUESTS as seeds } from '../seeds/requests';
export const words = [...MARKS, '"developer"', '"json_object"', '"none"', '"adaptive"', '"file_id":"f",', '"Model":1,'];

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
    await checkPlans(request, sent);
  }
}
