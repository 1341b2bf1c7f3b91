import type { ClientDialect } from '../client-dialect';
import { hasOpenaiErrors, openaiErrorBody } from '../errors/openai-error';
import { toLatin1 } from '../latin1';
import { responsesFailure } from './responses-error';
import { responsesEvents } from './responses-events';
import { scanResponsesRequest } from './responses-request';

/** The client side of OpenAI's Responses API. */
export const responsesDialect: ClientDialect = {
  name: 'responses',
  endpoints: ['responses', 'compact'],
  batchPath: '/responses',
  scanRequest: scanResponsesRequest,
  layout: {
    turnsField: 'input',
    nonTextFields: ['encrypted_\\w+', 'partial_image_b64', 'authorization', 'include'],
    binaryTypes: ['image_generation_call'],
    signedBlocks: [{ type: /^reasoning$/, path: /(?:input|output)\.\d+$|^item$/, fields: /^\.(?:summary|content)\./ }],
    echoedPaths:
      /^(?:response\.(?:body\.)?)?(?:instructions|tools|text\.\w+|metadata|user|safety_identifier|prompt\.\w+|reasoning\.\w+)$/,
    freeFormPaths: ['input.*.arguments', 'tools.*.parameters', 'tools.*.tools.*.parameters', 'text.format.schema'],
  },
  events: responsesEvents,
  systemPrompt: { field: 'instructions', item: (content) => ({ role: 'developer', content }) },
  tokenCapField: () => 'max_output_tokens',
  allowsZeroCap: false,
  errorShape: 'openai',
  sharesErrorShape: hasOpenaiErrors,
  errorBody: openaiErrorBody,
  errorEvent: (error, requestId) => toLatin1(responsesFailure(error, { id: `resp_${requestId}` }, 0)),
  // The heartbeat is a comment, because the first event of a stream must be `response.created`.
  heartbeat: ': keep-alive\n\n',
  requestIdHeader: undefined,
};
