import type { IncomingRequest } from '../incoming-request';
import { invalid } from '../api-error';

export interface Form {
  readonly fields: Readonly<Record<string, string>>;
  readonly files: readonly { readonly field: string; readonly name: string; readonly bytes: Buffer }[];
}

export async function readForm({ bytes, headers }: IncomingRequest): Promise<Form> {
  const data = await new Response(bytes, { headers: { 'content-type': headers['content-type'] ?? '' } })
    .formData()
    .catch(() => Promise.reject(invalid('The body is not multipart/form-data.')));
  const fields: Record<string, string> = {};
  const files: Form['files'][number][] = [];
  for (const [field, value] of data) {
    if (typeof value === 'string') fields[field] = value;
    else files.push({ field, name: value.name, bytes: Buffer.from(await value.arrayBuffer()) });
  }
  return { fields, files };
}

export function fileIn({ files }: Form, field: string): Form['files'][number] {
  const file = files.find((candidate) => candidate.field.replace('[]', '') === field);
  if (file === undefined) throw invalid(`"${field}" must be a file.`, field);
  return file;
}
