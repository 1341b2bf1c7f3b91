const QUOTE = 0x22;
const OPEN_BRACE = 0x7b;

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
      case 2:
        return first === 0x69 && second === 0x64 ? idKind(bytes, value, end) << ID_KIND : 0;
      case 3:
        if (first === 0x75 && bytes[value + 5] === 0x3a && bytes[value + 6] === 0x69) this.imageUrl(bytes, value);
        return 0;
      case 4:
        if (first === 0x74) return second === 0x79 ? this.type(bytes, value, end) : 0;
        if (first === 0x6e) return second === 0x61 ? NAME : 0;
        if (first === 0x72 && second === 0x6f && bytes[value] === QUOTE)
          this.endsWithAssistant = bytes[value + 1] === 0x61;
        if (first === 0x64 && second === 0x61) return actualImage(bytes[value + 1]) << ACTUAL_IMAGE;
        return first === 0x24 && second === 0x72 ? COMPOSED : 0;
      case 5:
        if (first === 0x69) return second === 0x74 ? ITEMS : 0;
        return bytes[name + 4] === 0x4f ? COMPOSED : 0;
      case 6:
        if (first === 0x73 && second === 0x6f) this.lastSource = name;
        return 0;
      case 7:
        if (first === 0x63 && second === 0x6f) return this.lastSource > value ? MEDIA : 0;
        if (first === 0x63 && bytes[name + 5] === 0x5f) this.callId(bytes, value, end);
        else if (first === 0x70 && bytes[name + 3] === 0x74)
          this.hasLooseSchema ||= /\\[pP]\{|\(\?<?[=!]/.test(bytes.toString('latin1', value, end));
        return 0;
      case 8:
        return first === 0x69 && second === 0x73 && bytes[value] === 0x74 ? ERROR : 0;
      case 9:
        if (first === 0x73 && second === 0x69) this.signature(bytes, value, end);
        return 0;
      case 10:
        if (first === 0x74) return second === 0x6f ? CALLS : 0;
        if (first === 0x6d && second === 0x65) return declaredImage(bytes, value + 7) << DECLARED_IMAGE;
        if (first === 0x70 && second === 0x61) this.toolSchema();
        if (first !== 0x70 || second !== 0x72) return 0;
        this.hasUnusualProperty ||= this.lastUnusualName > value;
        return PROPERTIES;
      case 11:
      case 12:
        if (first === 0x74 && bytes[name + nameLength - 2] === 0x5f) {
          this.callId(bytes, value, end);
          // A hosted tool's result also has `tool_use_id`, so Anthropic's results are counted by their type.
          if (nameLength === 12) this.unpairedCalls--;
        } else if (first === 0x69 && bytes[name + 7] === 0x73) {
          this.toolSchema();
          this.hasAnthropicShape = true;
        }
        return 0;
      case 17:
        return first === 0x72 && bytes[name + 11] === 0x63 && bytes[value] === QUOTE ? REASONING : 0;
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

  private type(bytes: Buffer, value: number, end: number): number {
    const first = bytes[value + 1];
    const length = end - value - 2;
    if (length > 9 && bytes[end - 10] === 0x5f && bytes[end - 9] === 0x32) this.hasDatedTool = true;
    switch (length) {
      case 5:
        if (first === 0x69) this.hasAnthropicShape = true;
        return first === 0x61 && bytes[value + 2] === 0x72 ? ARRAY_TYPE : 0;
      case 6:
        return first === 0x6f ? OBJECT_TYPE : first === 0x63 ? TOOL_TYPE : 0;
      case 7:
        return first === 0x6d ? MESSAGE << ITEM_KIND : 0;
      case 8:
        if (first !== 0x74 || bytes[value + 2] !== 0x6f) return first === 0x66 ? TOOL_TYPE : 0;
        this.hasAnthropicShape = true;
        this.unpairedCalls++;
        return 0;
      case 9:
        return first === 0x72 ? THOUGHT << ITEM_KIND : 0;
      case 11:
        if (first !== 0x74 || bytes[value + 2] !== 0x6f) return 0;
        this.hasAnthropicShape = true;
        this.unpairedCalls--;
        return 0;
      case 13:
        if (first === 0x61 && bytes[value + 2] === 0x67) this.hasCodexItem = true;
        return first === 0x66 ? this.callItem(FUNCTION, 1) : 0;
      case 16:
        return first === 0x63 ? this.callItem(CUSTOM, 1) : 0;
      case 20:
        return first === 0x66 ? this.callItem(FUNCTION, -1) : 0;
      case 23:
        return first === 0x63 ? this.callItem(CUSTOM, -1) : 0;
      default:
        return 0;
    }
  }

  /** Notes a Responses call, for which `count` is 1, or its output, for which `count` is -1. */
  private callItem(kind: number, count: number): number {
    this.unpairedCalls += count;
    return kind << ITEM_KIND;
  }

  private toolSchema(): void {
    if ((this.lastFlags & COMPOSED) !== 0) this.hasComposedRoot = true;
  }

  /** Notes a value that starts like `"data:image/png;base64,`. */
  private imageUrl(bytes: Buffer, value: number): void {
    const declared = declaredImage(bytes, value + 12);
    const data = value + (declared === PNG || declared === GIF ? 23 : 24);
    if (declared !== actualImage(bytes[data])) this.hasMislabeledImage = true;
  }

  private callId(bytes: Buffer, value: number, end: number): void {
    if (bytes[value] === 0x6e) this.hasCodexItem = true;
    if (bytes[value] !== QUOTE) return;
    this.longestCallId = Math.max(this.longestCallId, end - value - 2);
    this.shortestCallId = Math.min(this.shortestCallId, end - value - 2);
    for (let at = value + 1; at < end - 1; at++) {
      const byte = bytes[at] as number;
      if (((byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a) || (byte >= 0x30 && byte <= 0x39)) continue;
      this.hasPunctuatedCallId = true;
      if (byte !== 0x5f && byte !== 0x2d) this.hasUnusualCallId = true;
    }
  }

  private signature(bytes: Buffer, value: number, end: number): void {
    if (bytes[value] !== QUOTE) return;
    for (let at = value + 1; at < end - 1; at++) {
      const byte = bytes[at] as number;
      if (!(((byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x66) || (byte >= 0x30 && byte <= 0x39) || byte === 0x2d))
        return;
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
  if (first === 0x66) return second === 0x63 ? FUNCTION : OTHER_ID;
  if (first === 0x63) return second === 0x74 ? CUSTOM : OTHER_ID;
  if (second !== 0x73) return OTHER_ID;
  return first === 0x6d ? MESSAGE : first === 0x72 ? THOUGHT : OTHER_ID;
}

/** Returns an image's format by the subtype that starts at `at`. */
function declaredImage(bytes: Buffer, at: number): number {
  const first = bytes[at];
  if (first === 0x6a) return bytes[at + 2] === 0x65 ? JPEG : OTHER_IMAGE;
  return first === 0x70 ? PNG : first === 0x67 ? GIF : first === 0x77 ? WEBP : OTHER_IMAGE;
}

/** Returns an image's format by its first character in base64. A JPEG starts with a slash, which may be escaped. */
function actualImage(first: number | undefined): number {
  if (first === 0x2f || first === 0x5c) return JPEG;
  return first === 0x69 ? PNG : first === 0x52 ? GIF : first === 0x55 ? WEBP : OTHER_IMAGE;
}

function isUnusualName(bytes: Buffer, start: number, length: number): boolean {
  if (length === 0 || length > 64) return true;
  for (let at = start; at < start + length; at++) {
    const byte = bytes[at] as number;
    if (((byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a) || (byte >= 0x30 && byte <= 0x39)) continue;
    if (byte !== 0x5f && byte !== 0x2d && byte !== 0x2e) return true;
  }
  return false;
}
