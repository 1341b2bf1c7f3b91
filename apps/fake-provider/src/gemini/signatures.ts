import { stringAt } from '../json-fields';
import { REASONING } from '../plan';
import { toolLoopOf, type Prompt } from '../prompt';
import { invalid } from '../api-error';
import type { Signer } from '../signer';

const SKIP = 'skip_thought_signature_validator';

/** Returns the thought signature. As with Gemini, a client may send it back without the thought's text. */
export function thoughtSignature(signer: Signer): string {
  return signer.sign('gemini', REASONING);
}

/** True for models that sign their function calls even without thinking, and require the signatures back. */
export function alwaysSigns(model: string): boolean {
  return model.includes('gemini-3');
}

/** Returns whether a signature is present, and throws if it is invalid. Either base64 alphabet is accepted. */
export function checkSignature(value: unknown, signer: Signer): boolean {
  if (value == null || value === '') return false;
  const bytes = Buffer.from(stringAt(value, 'thought_signature'), 'base64');
  if (value === SKIP || bytes.toString() === SKIP || bytes.toString('base64') === thoughtSignature(signer)) return true;
  throw invalid('Corrupted thought signature.');
}

/** Throws unless the first function call of each step in the current turn has a signature. */
export function checkCallsAreSigned({ model, turns }: Prompt): void {
  if (!alwaysSigns(model)) return;
  let first = true;
  for (const { parts, at } of toolLoopOf(turns)) {
    for (const part of parts) {
      if (part.kind === 'call' && first && part.signed !== true) {
        throw invalid(
          `Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly. Additional data, function call \`default_api:${part.name}\` , position ${at + 1}.`,
        );
      }
      if (part.kind === 'call' || part.kind === 'result') first = part.kind === 'result';
    }
  }
}
