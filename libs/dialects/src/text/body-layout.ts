/**
 * Where a dialect's bodies hold text and object ids. The layouts of all dialects apply to every body, because clients
 * and compatible servers mix them: Chat messages carry Anthropic's thinking blocks, for example.
 */
export interface BodyLayout {
  /** The top-level field that holds the conversation. */
  readonly turnsField: string;
  /** Patterns for the names of fields that hold labels, ids or ciphertext, which guardrails do not scan. */
  readonly nonTextFields: readonly string[];
  /** The types of content part whose `data` or `result` is base64. */
  readonly binaryTypes: readonly string[];
  /** The names of objects that hold a file as base64 `data` beside its `mimeType`. */
  readonly inlineFiles?: readonly string[];
  /** The objects that hold a file as base64 in `source.bytes`, beside its `format`. */
  readonly fileBlocks?: { readonly names: readonly string[]; readonly path: RegExp };
  /** The members in which every name and value is text, each with a pattern for the path of the object that has it. */
  readonly freeMembers?: Readonly<Record<string, RegExp>>;
  readonly signedBlocks: readonly SignedBlock[];
  /** Matches the paths at which a response repeats its request. */
  readonly echoedPaths?: RegExp;
  /** The paths of tool arguments and schemas, in which a field named `file_id` refers to no file. */
  readonly freeFormPaths: readonly string[];
}

/** A block whose text cannot be edited without invalidating its signature. Guardrails scan only its other fields. */
export interface SignedBlock {
  readonly type: RegExp;
  /** Matches the paths at which such a block may appear. */
  readonly path: RegExp;
  /** Matches the paths, relative to the block, that the signature covers. */
  readonly fields: RegExp;
}
