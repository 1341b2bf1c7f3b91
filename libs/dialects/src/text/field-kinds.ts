import { BODY_LAYOUTS } from '../client-dialects';

/**
 * The names of labels, ids and ciphertext. Every other string counts as text, so that new API fields are scanned too.
 */
export const NOT_TEXT = new RegExp(
  `^(?:${[
    String.raw`model|role|type|object|status|name|id|\w+(?<!user)_ids?|\w+_reason|b64_json|embedding`,
    ...BODY_LAYOUTS.flatMap(({ nonTextFields }) => nonTextFields),
  ].join('|')})$`,
);
/** The names of objects that hold hosted tools' credentials or vendors' signatures. */
export const OPAQUE = /^(?:headers|extra_content)$/;
/** The names of strings that are settings, links or inline media. Among these, only inline text files are scanned. */
export const MEDIA =
  /^(?:(?:image_|file_|server_)?url|file_data|service_tier|truncation|tool_choice|detail|(?:\w+_)?(?:format|effort)|verbosity|voice|size|quality|background|phase|prompt_cache_retention|inference_geo)$/;
/** The names of objects whose shape the user or the model chooses. Every name and value inside one counts as text. */
export const FREE = /^(?:input|arguments|args|metadata|variables|documents?)$/;
export const TOKEN_LISTS = /^(?:logprobs|logprobsResult|words|tokens|token_ids)$/;
/** The parts of a schema whose members are named by the schema's author. */
export const NAMED_BY_USER = /^(?:properties|\$defs|definitions)$/;
export const BINARY_TYPES = BODY_LAYOUTS.flatMap(({ binaryTypes }) => binaryTypes);
export const INLINE_FILES = new Set(BODY_LAYOUTS.flatMap(({ inlineFiles = [] }) => inlineFiles));
export const FILE_BLOCKS = new Map(
  BODY_LAYOUTS.flatMap(({ fileBlocks }) => fileBlocks?.names.map((name) => [name, fileBlocks.path] as const) ?? []),
);
export const FREE_MEMBERS = new Map(BODY_LAYOUTS.flatMap(({ freeMembers = {} }) => Object.entries(freeMembers)));
export const SIGNED_BLOCKS = BODY_LAYOUTS.flatMap(({ signedBlocks }) => signedBlocks);
export const SIGNATURE = /^(?:signature|encrypted_content|data)$/;
export const ECHOED_PATHS = new RegExp(BODY_LAYOUTS.flatMap(({ echoedPaths }) => echoedPaths?.source ?? []).join('|'));

/** The parts of Codex's messages between agents, whose `encrypted_content` is plain text unless OpenAI wrote it. */
export const AGENT_PART = /^input\.\d+\.(?:content|output)\.\d+$/;
