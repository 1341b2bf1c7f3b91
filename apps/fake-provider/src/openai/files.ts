import type { Handler } from '../call';
import type { Incoming } from '../incoming';
import { invalid } from '../refusal';
import { Shelf } from '../shelf';
import { fileIn, readForm } from './forms';
import { answerSimply } from './simple-answer';

export interface StoredFile {
  readonly object: { readonly id: string; readonly purpose: string };
  readonly bytes: Buffer;
}

export function storeFile(shelf: Shelf, filename: string, purpose: string, bytes: Buffer): StoredFile['object'] {
  const id = Shelf.newId('file-');
  const object = {
    id,
    object: 'file',
    bytes: bytes.length,
    created_at: Math.floor(Date.now() / 1000),
    filename,
    purpose,
    status: 'processed',
  };
  shelf.put(id, { object, bytes }, bytes.length);
  return object;
}

function fileAt(incoming: Incoming): StoredFile {
  return incoming.shelf.get('file-', incoming.modelIn(/\/files\/([^/]+)/));
}

export const createFile: Handler = async (call, incoming) => {
  const form = await readForm(incoming);
  const { name, bytes } = fileIn(form, 'file');
  const { purpose, model } = form.fields;
  if (purpose === undefined || model !== undefined)
    throw invalid('A file takes a "purpose", and no "model".', 'purpose');
  return answerSimply(call, incoming, '', { json: storeFile(incoming.shelf, name, purpose, bytes) });
};

export const retrieveFile: Handler = (call, incoming) =>
  answerSimply(call, incoming, '', { json: fileAt(incoming).object });

export const fileContent: Handler = (call, incoming) =>
  answerSimply(call, incoming, '', { contentType: 'application/octet-stream', pieces: [fileAt(incoming).bytes] });

export const deleteFile: Handler = (call, incoming) => {
  const { id } = fileAt(incoming).object;
  incoming.shelf.remove(id);
  return answerSimply(call, incoming, '', { json: { id, object: 'file', deleted: true } });
};
