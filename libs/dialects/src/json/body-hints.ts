const QUOTE = 0x22;

/** The members of one object that `BodyHints.member` reports, as bit flags. */
const OBJECT_TYPE = 1;
const PROPERTIES = 2;
const TOOL_TYPE = 4;
const NAME = 8;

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
  /** True if the body may have a subagent's message, or a tool result with a null call id. */
  hasCodexItem = false;
  /** True if a signature may be empty, hexadecimal or a UUID. */
  hasPlainSignature = false;
  /** True if a schema may have a Unicode property in a pattern, or an object type with no `properties`. */
  hasLooseSchema = false;
  /** True if an object has both a tool's type and a name, as a Responses tool does. */
  hasFlatTool = false;
  /** True if a member may be named `tool_use_id`, as in Anthropic's tool results. */
  hasResultBlock = false;

  /** Notes one member. `name` and `value` are the offsets of their first bytes. Returns flags for `object`. */
  member(bytes: Buffer, name: number, nameLength: number, value: number, end: number): number {
    const first = bytes[name + 1];
    switch (nameLength) {
      case 4:
        if (first === 0x6e) return bytes[name + 2] === 0x61 ? NAME : 0;
        return first === 0x74 && bytes[name + 2] === 0x79 ? this.type(bytes, value, end) : 0;
      case 7:
        if (first === 0x63 && bytes[name + 5] === 0x5f) this.callId(bytes, value, end);
        else if (first === 0x70 && bytes[name + 3] === 0x74)
          this.hasLooseSchema ||= /\\[pP]\{/.test(bytes.toString('latin1', value, end));
        return 0;
      case 9:
        if (first === 0x73 && bytes[name + 2] === 0x69) this.signature(bytes, value, end);
        return 0;
      case 10:
        return first === 0x70 && bytes[name + 2] === 0x72 ? PROPERTIES : 0;
      case 11:
      case 12:
        if (first !== 0x74 || bytes[name + nameLength - 2] !== 0x5f) return 0;
        this.hasResultBlock ||= nameLength === 11;
        this.callId(bytes, value, end);
        return 0;
      default:
        return 0;
    }
  }

  /** Notes the combined flags of one object's members. */
  object(flags: number): void {
    if ((flags & (OBJECT_TYPE | PROPERTIES)) === OBJECT_TYPE) this.hasLooseSchema = true;
    if ((flags & (TOOL_TYPE | NAME)) === (TOOL_TYPE | NAME)) this.hasFlatTool = true;
  }

  private type(bytes: Buffer, value: number, end: number): number {
    const length = end - value - 2;
    const first = bytes[value + 1];
    if (length === 6) return first === 0x6f ? OBJECT_TYPE : first === 0x63 ? TOOL_TYPE : 0;
    if (length === 13 && first === 0x61 && bytes[value + 2] === 0x67) this.hasCodexItem = true;
    return length === 8 && first === 0x66 ? TOOL_TYPE : 0;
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
