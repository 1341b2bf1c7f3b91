import type { AttemptContext } from '../../client-request';
import { toLatin1 } from '../../latin1';
import { GATEWAY_ID_MARKER } from '../references';
import { responseSettings } from '../response-settings';

const NO_USAGE = {
  input_tokens: 0,
  input_tokens_details: { cached_tokens: 0 },
  output_tokens: 0,
  output_tokens_details: { reasoning_tokens: 0 },
  total_tokens: 0,
};

/** Returns the events of an empty response, in latin1, for a turn that has `generate: false`. */
export function warmUpEvents({ id, time }: AttemptContext['request'], model: string, previousId?: string): string {
  const seconds = Math.floor(time / 1000);
  const response = {
    id: `resp${GATEWAY_ID_MARKER}${id.replaceAll('-', '')}`,
    object: 'response',
    created_at: seconds,
    model,
    error: null,
    incomplete_details: null,
    output: [],
    ...responseSettings({ store: false, previous_response_id: previousId }),
  };
  const event = (type: string, sequence_number: number, more: object): string =>
    `event: ${type}\ndata: ${JSON.stringify({ type, sequence_number, response: { ...response, ...more } })}\n\n`;
  return toLatin1(
    event('response.created', 0, { status: 'in_progress', completed_at: null, usage: null }) +
      event('response.completed', 1, { status: 'completed', completed_at: seconds, usage: NO_USAGE }),
  );
}
