import type { Handler } from '../call';
import type { IncomingRequest } from '../incoming-request';
import { invalid } from '../api-error';
import { ObjectStore } from '../object-store';
import { fileIn, readForm } from './forms';
import { sendSimpleResponse } from './simple-response';

export interface StoredFile {
  readonly object: { readonly id: string; readonly purpose: string };
  readonly bytes: Buffer;
}

export function storeFile(
  objectStore: ObjectStore,
  filename: string,
  purpose: string,
  bytes: Buffer,
): StoredFile['object'] {
  const id = ObjectStore.newId('file-');
  const object = {
    id,
    object: 'file',
    bytes: bytes.length,
    created_at: Math.floor(Date.now() / 1000),
    filename,
    purpose,
    status: 'processed',
  };
  objectStore.put(id, { object, bytes }, bytes.length);
  return object;
}

function fileAt(incoming: IncomingRequest): StoredFile {
  return incoming.objectStore.get('file-', incoming.pathParam(/\/files\/([^/]+)/));
}

export const createFile: Handler = async (call, incoming) => {
  const form = await readForm(incoming);
  const { name, bytes } = fileIn(form, 'file');
  const { purpose, model } = form.fields;
  if (purpose === undefined || model !== undefined)
    throw invalid('A file takes a "purpose", and no "model".', 'purpose');
  return sendSimpleResponse(call, incoming, '', { json: storeFile(incoming.objectStore, name, purpose, bytes) });
};

export const retrieveFile: Handler = (call, incoming) =>
  sendSimpleResponse(call, incoming, '', { json: fileAt(incoming).object });

export const fileContent: Handler = (call, incoming) =>
  sendSimpleResponse(call, incoming, '', { contentType: 'application/octet-stream', chunks: [fileAt(incoming).bytes] });

export const deleteFile: Handler = (call, incoming) => {
  const { id } = fileAt(incoming).object;
  incoming.objectStore.remove(id);
  return sendSimpleResponse(call, incoming, '', { json: { id, object: 'file', deleted: true } });
};
