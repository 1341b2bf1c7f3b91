import { ByteList, invalidRequest, type Endpoint } from '@sluice/core';
import type { ClientRequest } from './client-request';
import { JsonFields } from './json/json-fields';
import { JsonReader } from './json/json-reader';
import { parseTree, type TreeObject } from './json/json-tree';
import { RawJson, writeJson } from './json/raw-json';
import { MAX_PARSED_VALUES, dropByteOrderMark } from './request-body';

/** An API whose URLs name the model and the action, as in `/v1beta/models/MODEL:generateContent`. */
export interface PathApi {
  /** The part of the path before the model. */
  readonly prefix: string;
  /** True if clients escape the slashes in a model's name, so that the name is one segment of the path. */
  readonly escapesModel?: boolean;
  readonly actions: readonly [PathAction, ...PathAction[]];
}

export interface PathAction {
  /** The part of the path after the model. */
  readonly suffix: string;
  readonly endpoint: Endpoint;
  readonly stream: boolean;
  readonly scan: (body: ByteList) => ClientRequest;
  /** Throws a 400 if the URL's query asks for something that the gateway cannot do. */
  readonly checkQuery?: (query: URLSearchParams) => void;
  /** Returns the body in the one spelling that `scan`, the guardrails and the cache read. Throws if it is refused. */
  readonly normalize: (body: TreeObject) => TreeObject;
}

/** The fields that carry what the URL said through the gateway. They are not sent to a provider. */
export const PATH_FIELDS: ReadonlySet<string> = new Set(['model', 'stream']);

/** Validates and normalizes a body, and writes the URL's model and mode into it. */
export function withPathFields(body: ByteList, { normalize, stream }: PathAction, model: string): ByteList {
  const text = ByteList.of(body.join());
  dropByteOrderMark(text);
  const bytes = text.join();
  const reader = new JsonReader(bytes);
  JsonFields.ofRequest(reader, PATH_FIELDS);
  if (reader.values > MAX_PARSED_VALUES)
    throw invalidRequest('invalid_value', `The body has more than the limit of ${MAX_PARSED_VALUES} JSON values.`);
  const tree = normalize(parseTree(bytes)).set('model', RawJson.of(model));
  if (stream) tree.set('stream', RawJson.of(true));
  else tree.delete('stream');
  return ByteList.of(Buffer.from(writeJson(tree)));
}
