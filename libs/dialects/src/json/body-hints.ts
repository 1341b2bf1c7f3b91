const QUOTE = 0x22;
const OPEN_BRACE = 0x7b;
const LOWER_CASE_BIT = 0x20;

// prettier-ignore
const ASCII = {
  O: 0x4f, R: 0x52, U: 0x55, a: 0x61, c: 0x63, d: 0x64, e: 0x65, f: 0x66, g: 0x67, i: 0x69, j: 0x6a, m: 0x6d, n: 0x6e,
  o: 0x6f, p: 0x70, r: 0x72, s: 0x73, t: 0x74, u: 0x75, w: 0x77, y: 0x79, z: 0x7a,
  dollar: 0x24, hyphen: 0x2d, dot: 0x2e, slash: 0x2f, zero: 0x30, two: 0x32, nine: 0x39, colon: 0x3a, backslash: 0x5c,
  underscore: 0x5f,
} as const;

/** Offsets from the opening quote of an image's media type or `data:` URL. */
const SUBTYPE_IN_TYPE = '"image/'.length;
const SUBTYPE_IN_URL = '"data:image/'.length;
const DATA_IN_PNG_URL = '"data:image/png;base64,'.length;

/** The members of one object that `BodyHints.member` reports, as bit flags. */
const OBJECT_TYPE = 1;
const PROPERTIES = 2;
const TOOL_TYPE = 4;
const NAME = 8;
const ARRAY_TYPE = 16;
const ITEMS = 32;
const COMPOSED = 64;
const ERROR = 128;
const MEDIA = 256;
const CALLS = 512;
const REASONING = 1024;

/** The offsets of four small numbers among the flags. In each pair, the two numbers agree in a valid object. */
const ITEM_KIND = 12;
const ID_KIND = 15;
const DECLARED_IMAGE = 18;
const ACTUAL_IMAGE = 21;
const KIND_MASK = 7;
const [MESSAGE, FUNCTION, CUSTOM, THOUGHT, OTHER_ID] = [1, 2, 3, 4, 5];
const [PNG, JPEG, GIF, WEBP, OTHER_IMAGE] = [1, 2, 3, 4, 5];

/**
 * What a scan noticed in a body that some targets refuse. A hint can be a false alarm, and only decides whether the
 * body is parsed. Names are recognized by their length and a few bytes, because this runs for every member.
 */
export class BodyHints {
  /** The length of the longest id by which a tool result refers to its call. */
  longestCallId = 0;
  shortestCallId = Infinity;
  /** True if a call id has a character other than a letter or a digit. */
  hasPunctuatedCallId = false;
  /** True if a call id has a character other than a letter, a digit, `_` or `-`. */
  hasUnusualCallId = false;
  /** The number of tool calls minus the number of tool results. */
  unpairedCalls = 0;
  /** True if the body may have a subagent's message, or a tool result with a null call id. */
  hasCodexItem = false;
  /** True if a Responses item may have an id that lacks OpenAI's prefix for its type. */
  hasForeignItemId = false;
  /** True if a signature may be empty, hexadecimal or a UUID. */
  hasPlainSignature = false;
  /** True if a pattern may have a Unicode property or a lookaround, or a schema may lack `properties` or `items`. */
  hasLooseSchema = false;
  /** True if a schema may have a combinator or a reference. */
  hasComposedSchema = false;
  /** True if a tool's schema may have a combinator or a reference at its root. */
  hasComposedRoot = false;
  /** True if a property's name may have over 64 characters, or one other than a letter, a digit, `_`, `.` or `-`. */
  hasUnusualProperty = false;
  /** True if an object has both a tool's type and a name, as a Responses tool does. */
  hasFlatTool = false;
  /** True if the body may have a tool, a call, a result or an image in Anthropic's form. */
  hasAnthropicShape = false;
  hasMislabeledImage = false;
  hasMediaInError = false;
  hasCallsWithoutReasoning = false;
  endsWithAssistant = false;
  /** True if a type may end in a date, as the types of Claude's built-in tools do. */
  hasDatedTool = false;

  /** The flags of the last object that had any. */
  private lastFlags = 0;
  /** The offsets of the last `source` member, and of the last object that has an unusual name. */
  private lastSource = -1;
  private lastUnusualName = -1;

  /** Notes one member. `name` and `value` are the offsets of their first bytes. Returns flags for `object`. */
  member(bytes: Buffer, name: number, nameLength: number, value: number, end: number): number {
    const first = bytes[name + 1];
    const second = bytes[name + 2];
    if (bytes[value] === OPEN_BRACE && isUnusualName(bytes, name + 1, nameLength)) this.lastUnusualName = name;
    switch (nameLength) {
      case 2: // "id"
        return first === ASCII.i && second === ASCII.d ? idKind(bytes, value, end) << ID_KIND : 0;
      case 3: // "url", if the value starts like "data:image"
        if (first === ASCII.u && bytes[value + 5] === ASCII.colon && bytes[value + 6] === ASCII.i)
          this.imageUrl(bytes, value);
        return 0;
      case 4: // "type", "name", "role" (if "assistant"), "data" and "$ref"
        if (first === ASCII.t) return second === ASCII.y ? this.type(bytes, value, end) : 0;
        if (first === ASCII.n) return second === ASCII.a ? NAME : 0;
        if (first === ASCII.r && second === ASCII.o && bytes[value] === QUOTE)
          this.endsWithAssistant = bytes[value + 1] === ASCII.a;
        if (first === ASCII.d && second === ASCII.a) return actualImage(bytes[value + 1]) << ACTUAL_IMAGE;
        return first === ASCII.dollar && second === ASCII.r ? COMPOSED : 0;
      case 5: // "items", and "anyOf", "oneOf" or "allOf"
        if (first === ASCII.i) return second === ASCII.t ? ITEMS : 0;
        return bytes[name + 4] === ASCII.O ? COMPOSED : 0;
      case 6: // "source"
        if (first === ASCII.s && second === ASCII.o) this.lastSource = name;
        return 0;
      case 7: // "content", "call_id" and "pattern"
        if (first === ASCII.c && second === ASCII.o) return this.lastSource > value ? MEDIA : 0;
        if (first === ASCII.c && bytes[name + 5] === ASCII.underscore) this.callId(bytes, value, end);
        else if (first === ASCII.p && bytes[name + 3] === ASCII.t)
          this.hasLooseSchema ||= /\\[pP]\{|\(\?<?[=!]/.test(bytes.toString('latin1', value, end));
        return 0;
      case 8: // "is_error", if true
        return first === ASCII.i && second === ASCII.s && bytes[value] === ASCII.t ? ERROR : 0;
      case 9: // "signature"
        if (first === ASCII.s && second === ASCII.i) this.signature(bytes, value, end);
        return 0;
      case 10: // "tool_calls", "media_type", "parameters" and "properties"
        if (first === ASCII.t) return second === ASCII.o ? CALLS : 0;
        if (first === ASCII.m && second === ASCII.e)
          return declaredImage(bytes, value + SUBTYPE_IN_TYPE) << DECLARED_IMAGE;
        if (first === ASCII.p && second === ASCII.a) this.toolSchema();
        if (first !== ASCII.p || second !== ASCII.r) return 0;
        this.hasUnusualProperty ||= this.lastUnusualName > value;
        return PROPERTIES;
      case 11: // "tool_use_id"
      case 12: // "tool_call_id" and "input_schema"
        if (first === ASCII.t && bytes[name + nameLength - 2] === ASCII.underscore) {
          this.callId(bytes, value, end);
          // A hosted tool's result also has `tool_use_id`, so Anthropic's results are counted by their type.
          if (nameLength === 12) this.unpairedCalls--;
        } else if (first === ASCII.i && bytes[name + 7] === ASCII.s) {
          this.toolSchema();
          this.hasAnthropicShape = true;
        }
        return 0;
      case 17: // "reasoning_content"
        return first === ASCII.r && bytes[name + 11] === ASCII.c && bytes[value] === QUOTE ? REASONING : 0;
      default:
        return 0;
    }
  }

  /** Notes the combined flags of one object's members. */
  object(flags: number): void {
    this.lastFlags = flags;
    if ((flags & (OBJECT_TYPE | PROPERTIES)) === OBJECT_TYPE) this.hasLooseSchema = true;
    if ((flags & (ARRAY_TYPE | ITEMS)) === ARRAY_TYPE) this.hasLooseSchema = true;
    if ((flags & (TOOL_TYPE | NAME)) === (TOOL_TYPE | NAME)) this.hasFlatTool = true;
    if (flags < COMPOSED) return;
    if ((flags & COMPOSED) !== 0) this.hasComposedSchema = true;
    if ((flags & (ERROR | MEDIA)) === (ERROR | MEDIA)) this.hasMediaInError = true;
    if ((flags & (CALLS | REASONING)) === CALLS) this.hasCallsWithoutReasoning = true;
    // Only a Chat call has both a tool's type and an id.
    if ((flags & TOOL_TYPE) !== 0 && (flags & (KIND_MASK << ID_KIND)) !== 0) this.unpairedCalls++;
    if (disagree(flags, ITEM_KIND, ID_KIND)) this.hasForeignItemId = true;
    if (disagree(flags, DECLARED_IMAGE, ACTUAL_IMAGE)) this.hasMislabeledImage = true;
  }

  /** Notes the value of a `type` member, which is recognized in the same way as a name. */
  private type(bytes: Buffer, value: number, end: number): number {
    const first = bytes[value + 1];
    const length = end - value - 2;
    // A dated type ends like "_20250124".
    if (length > 9 && bytes[end - 10] === ASCII.underscore && bytes[end - 9] === ASCII.two) this.hasDatedTool = true;
    switch (length) {
      case 5: // "image" and "array"
        if (first === ASCII.i) this.hasAnthropicShape = true;
        return first === ASCII.a && bytes[value + 2] === ASCII.r ? ARRAY_TYPE : 0;
      case 6: // "object" and "custom"
        return first === ASCII.o ? OBJECT_TYPE : first === ASCII.c ? TOOL_TYPE : 0;
      case 7: // "message"
        return first === ASCII.m ? MESSAGE << ITEM_KIND : 0;
      case 8: // "function" and "tool_use"
        if (first !== ASCII.t || bytes[value + 2] !== ASCII.o) return first === ASCII.f ? TOOL_TYPE : 0;
        this.hasAnthropicShape = true;
        this.unpairedCalls++;
        return 0;
      case 9: // "reasoning"
        return first === ASCII.r ? THOUGHT << ITEM_KIND : 0;
      case 11: // "tool_result"
        if (first !== ASCII.t || bytes[value + 2] !== ASCII.o) return 0;
        this.hasAnthropicShape = true;
        this.unpairedCalls--;
        return 0;
      case 13: // "agent_message" and "function_call"
        if (first === ASCII.a && bytes[value + 2] === ASCII.g) this.hasCodexItem = true;
        return first === ASCII.f ? this.callItem(FUNCTION, 1) : 0;
      case 16: // "custom_tool_call"
        return first === ASCII.c ? this.callItem(CUSTOM, 1) : 0;
      case 20: // "function_call_output"
        return first === ASCII.f ? this.callItem(FUNCTION, -1) : 0;
      case 23: // "custom_tool_call_output"
        return first === ASCII.c ? this.callItem(CUSTOM, -1) : 0;
      default:
        return 0;
    }
  }

  /** Notes a Responses call, for which `count` is 1, or its output, for which `count` is -1. */
  private callItem(kind: number, count: number): number {
    this.unpairedCalls += count;
    return kind << ITEM_KIND;
  }

  /** Notes the schema that has just been scanned as a tool's own. */
  private toolSchema(): void {
    if ((this.lastFlags & COMPOSED) !== 0) this.hasComposedRoot = true;
  }

  /** Notes a value that starts like `"data:image/png;base64,`. */
  private imageUrl(bytes: Buffer, value: number): void {
    const declared = declaredImage(bytes, value + SUBTYPE_IN_URL);
    const data = value + DATA_IN_PNG_URL + (declared === PNG || declared === GIF ? 0 : 1);
    if (declared !== actualImage(bytes[data])) this.hasMislabeledImage = true;
  }

  private callId(bytes: Buffer, value: number, end: number): void {
    // The only JSON value that starts with this letter is null.
    if (bytes[value] === ASCII.n) this.hasCodexItem = true;
    if (bytes[value] !== QUOTE) return;
    this.longestCallId = Math.max(this.longestCallId, end - value - 2);
    this.shortestCallId = Math.min(this.shortestCallId, end - value - 2);
    for (let at = value + 1; at < end - 1; at++) {
      const byte = bytes[at] as number;
      if (isAlphanumeric(byte, ASCII.z)) continue;
      this.hasPunctuatedCallId = true;
      if (byte !== ASCII.underscore && byte !== ASCII.hyphen) this.hasUnusualCallId = true;
    }
  }

  private signature(bytes: Buffer, value: number, end: number): void {
    if (bytes[value] !== QUOTE) return;
    for (let at = value + 1; at < end - 1; at++) {
      const byte = bytes[at] as number;
      if (!isAlphanumeric(byte, ASCII.f) && byte !== ASCII.hyphen) return;
    }
    this.hasPlainSignature = true;
  }
}

function disagree(flags: number, offset: number, otherOffset: number): boolean {
  const kind = (flags >> offset) & KIND_MASK;
  const other = (flags >> otherOffset) & KIND_MASK;
  return kind !== 0 && other !== 0 && kind !== other;
}

/** Returns the kind of item that an id belongs to, by OpenAI's prefixes `msg`, `fc`, `ctc` and `rs`. */
function idKind(bytes: Buffer, value: number, end: number): number {
  if (bytes[value] !== QUOTE) return 0;
  const first = bytes[value + 1];
  const second = bytes[value + 2];
  if (end - value - 2 > 64) return OTHER_ID;
  if (first === ASCII.f) return second === ASCII.c ? FUNCTION : OTHER_ID;
  if (first === ASCII.c) return second === ASCII.t ? CUSTOM : OTHER_ID;
  if (second !== ASCII.s) return OTHER_ID;
  return first === ASCII.m ? MESSAGE : first === ASCII.r ? THOUGHT : OTHER_ID;
}

/** Returns an image's format by the subtype that starts at `at`. */
function declaredImage(bytes: Buffer, at: number): number {
  const first = bytes[at];
  if (first === ASCII.j) return bytes[at + 2] === ASCII.e ? JPEG : OTHER_IMAGE;
  return first === ASCII.p ? PNG : first === ASCII.g ? GIF : first === ASCII.w ? WEBP : OTHER_IMAGE;
}

/** Returns an image's format by its first character in base64. A JPEG starts with a slash, which may be escaped. */
function actualImage(first: number | undefined): number {
  if (first === ASCII.slash || first === ASCII.backslash) return JPEG;
  return first === ASCII.i ? PNG : first === ASCII.R ? GIF : first === ASCII.U ? WEBP : OTHER_IMAGE;
}

function isUnusualName(bytes: Buffer, start: number, length: number): boolean {
  if (length === 0 || length > 64) return true;
  for (let at = start; at < start + length; at++) {
    const byte = bytes[at] as number;
    if (isAlphanumeric(byte, ASCII.z)) continue;
    if (byte !== ASCII.underscore && byte !== ASCII.hyphen && byte !== ASCII.dot) return true;
  }
  return false;
}

/** Returns true for a digit, or for a letter of either case up to `lastLetter`. */
function isAlphanumeric(byte: number, lastLetter: number): boolean {
  const lower = byte | LOWER_CASE_BIT;
  return (lower >= ASCII.a && lower <= lastLetter) || (byte >= ASCII.zero && byte <= ASCII.nine);
}
