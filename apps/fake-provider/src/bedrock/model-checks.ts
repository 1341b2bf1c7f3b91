import { invalid } from '../api-error';
import { lacksConverseSchemas } from '../claude-models';
import { isJsonObject, type JsonObject } from '../json-fields';
import type { Prompt } from '../prompt';
import { foreignMistralId } from '../mistral';
import { modelError } from './validation';

/** Throws if the named model refuses a request that Converse itself allows. */
export function checkConverseModel(prompt: Prompt, additional: JsonObject, tools: readonly JsonObject[]): void {
  const { model } = prompt;
  if (lacksConverseSchemas(model)) {
    if (prompt.schema !== undefined) throw modelError('output_config.format: Extra inputs are not permitted');
    const strict = tools.findIndex(({ toolSpec }) => isJsonObject(toolSpec) && toolSpec.strict != null);
    if (strict >= 0) throw modelError(`tools.${strict}.custom.strict: Extra inputs are not permitted`);
  }
  if (/openai\.gpt-\d/.test(model) && additional.reasoning_effort != null) {
    throw modelError("Unknown parameter: 'reasoning_effort'.");
  }
  if (model.includes('openai.gpt-oss') && prompt.stops.length > 0) {
    throw invalid("This model doesn't support the stopSequences field. Remove stopSequences and try again.");
  }
  const problem = foreignMistralId(prompt);
  if (problem !== undefined) throw modelError(problem);
}
