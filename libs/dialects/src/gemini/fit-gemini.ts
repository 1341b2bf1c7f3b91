import type { Destination } from '../destination';
import { fitDroppedFields } from '../fitting/fit-settings';
import type { Fitting } from '../fitting/fitting';
import { itemsIn, memberOf, stringIn, type TreeObject } from '../json/json-tree';
import { numberOf, objectOf } from '../json/json-value';
import { RawJson } from '../json/raw-json';
import { isBundle } from '../neutral/signature-bundle';
import { NO_SIGNATURE } from './part-writer';

/** Changes what Gemini would refuse in a request that passes through. `hasBundles` is true if it has translated turns. */
export function fitGemini(fitting: Fitting, destination: Destination, hasBundles: boolean): void {
  const { rules, dropsReasoning = false } = destination;
  fitDroppedFields(fitting, rules);
  const config = objectOf(fitting.get('generationConfig'));
  if (numberOf(config.maxOutputTokens) > (rules.maxOutputTokens ?? Infinity)) {
    const written = fitting.tree.get('generationConfig') as TreeObject;
    written.set('maxOutputTokens', RawJson.of(rules.maxOutputTokens));
    fitting.changed('max_tokens');
  }
  if (hasBundles || dropsReasoning || (rules.signedCalls && fitting.body.mentions('"functionCall"')))
    fitSignatures(fitting, destination);
}

/** Removes the signatures of other providers, and marks the calls that Gemini did not sign. */
function fitSignatures(fitting: Fitting, { rules, dropsReasoning }: Destination): void {
  let isFirstCall = true;
  for (const content of itemsIn(fitting.tree, 'contents')) {
    if (stringIn(content, 'role') !== 'model') isFirstCall = true;
    for (const part of itemsIn(content, 'parts')) {
      if (!(part instanceof Map)) continue;
      const signature = stringIn(part, 'thoughtSignature');
      if (isBundle(signature) || (dropsReasoning && signature !== undefined && signature !== NO_SIGNATURE)) {
        part.delete('thoughtSignature');
        fitting.changed('earlier_reasoning');
      }
      if (memberOf(part, 'functionCall') === undefined) continue;
      if (isFirstCall && rules.signedCalls && !part.has('thoughtSignature')) {
        part.set('thoughtSignature', RawJson.of(NO_SIGNATURE));
        fitting.changed();
      }
      isFirstCall = false;
    }
  }
}
