import { ByteList } from '@sluice/core';
import { findResponseTexts } from './find-texts';
import { readText } from './text-location';

export const BETWEEN_TEXTS = '\n\n';

const CREDENTIAL_NAMES = ['authorization', 'headers"'];
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*){0,4096}"`;
/** A quote inside a JSON string is escaped, so this cannot match inside a user's text. */
const CREDENTIAL = new RegExp(
  String.raw`((?<!\\)"(?:authorization(?:_token)?|headers)"\s*:\s*)(?:${STRING}|\{(?:[\s:,]*${STRING}){1,256}\s*\})`,
  'g',
);

/** Hides the credentials of hosted tools. Guardrails leave them in the request, because the provider needs them. */
export function withoutCredentials(body: ByteList): ByteList {
  return body.read((bytes) =>
    CREDENTIAL_NAMES.some((name) => bytes.includes(name))
      ? ByteList.of(Buffer.from(bytes.toString('latin1').replace(CREDENTIAL, '$1"[SECRET]"'), 'latin1'))
      : body,
  );
}

/** Returns the texts of a JSON response in UTF-8, without the JSON around them. */
export function responseText(body: ByteList): ByteList {
  const bytes = body.join();
  const texts = findResponseTexts(bytes).map((location) =>
    location.kind === 'tokens' ? '' : readText(bytes, location),
  );
  return ByteList.of(Buffer.from(texts.filter(Boolean).join(BETWEEN_TEXTS)));
}
