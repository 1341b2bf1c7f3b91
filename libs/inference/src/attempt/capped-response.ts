import type { ErrorReport } from '@sluice/dialects';

const CAP_REACHED = /^Could not finish the message because max_tokens (?:or model output limit )?was reached/;

/**
 * OpenAI's Chat API responds with a 400 if a model reaches a very low token cap, whereas clients of other dialects
 * expect an empty response that stopped at the cap. Returns that response in Chat's form, or `undefined` for any other
 * error. The response has no usage, so the usage is estimated.
 */
export function cappedResponse(report: ErrorReport | undefined, stream: boolean): Buffer | undefined {
  if (!CAP_REACHED.test(report?.message ?? '')) return undefined;
  const choice = {
    index: 0,
    [stream ? 'delta' : 'message']: { role: 'assistant', content: '' },
    finish_reason: 'length',
  };
  const json = JSON.stringify({ choices: [choice] });
  return Buffer.from(stream ? `data: ${json}\n\ndata: [DONE]\n\n` : json);
}
