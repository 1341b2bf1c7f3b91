import { objectAt, optionsAt, stringAt, type JsonObject } from '../json-fields';
import { inlineMedia, linkedMedia } from '../media';
import { checkPairing, type PairingRules } from '../pairing';
import { OTHER, THOUGHT, hasPart, withSystem, type Part, type Turn } from '../prompt';
import { invalid, type ApiError } from '../api-error';
import type { Signer } from '../signer';
import { message, messages } from './proto';
import { checkSignature } from './signatures';

const PART_FIELDS = [
  ...['text', 'thought', 'thoughtSignature', 'functionCall', 'functionResponse', 'inlineData', 'fileData'],
  ...['executableCode', 'codeExecutionResult', 'toolCall', 'toolResponse', 'videoMetadata', 'mediaResolution'],
  'partMetadata',
];

const misplaced = (): ApiError =>
  invalid('Please ensure that function response turn comes immediately after a function call turn.');

const PAIRING_RULES: PairingRules = {
  after: 'turn',
  uniqueIds: false,
  missingResult: misplaced,
  orphanResult: misplaced,
  duplicateId: (id) => invalid(`Duplicate function call id found: ${id}`),
};

/** Reads one request's conversation. Function call ids are optional, so responses are matched to calls by name. */
export class ContentsReader {
  private pendingCalls: { id: string; name: string }[] = [];

  constructor(private readonly signer: Signer) {}

  read(request: JsonObject): readonly Turn[] {
    const contents = messages(request.contents, 'contents', ['role', 'parts']);
    if (contents.length === 0) throw invalid('* GenerateContentRequest.contents: contents is not specified');
    const turns = contents.map((content, at) => this.turn(content, at));
    const opening = turns.find((turn) => turn.role === 'user' || hasPart(turn, 'call'));
    if (opening?.role === 'assistant') {
      throw invalid(
        'Please ensure that function call turn comes immediately after a user turn or after a function response turn.',
      );
    }
    checkPairing(turns, PAIRING_RULES);
    const { parts } = message(request.systemInstruction, 'system_instruction');
    const system = messages(parts, 'system_instruction.parts', PART_FIELDS);
    return withSystem(
      system.map((part, i) => this.part(part, `system_instruction.parts[${i}]`)),
      turns,
    );
  }

  private turn({ role = 'user', parts }: JsonObject, at: number): Turn {
    if (role !== 'user' && role !== 'model') throw invalid('Please use a valid role: user, model.');
    const path = `contents[${at}].parts`;
    const list = messages(parts, path, PART_FIELDS);
    if (list.length === 0) throw invalid(`* GenerateContentRequest.${path}: contents.parts must not be empty.`);
    const responses = list.filter((part) => part.functionResponse != null).length;
    if (responses > 0 && (role === 'model' || this.pendingCalls.length === 0)) throw misplaced();
    if (role === 'user' && responses !== this.pendingCalls.length) {
      throw invalid(
        'Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.',
      );
    }
    const read = list.map((part, i) => this.part(part, `${path}[${i}]`));
    return { role: role === 'model' ? 'assistant' : 'user', at, parts: read };
  }

  private part(part: JsonObject, path: string): Part {
    const signed = checkSignature(part.thoughtSignature, this.signer);
    if (part.text != null) return part.thought === true ? THOUGHT : { kind: 'text', text: stringAt(part.text, path) };
    if (part.functionCall != null) {
      const { id, name, args } = message(part.functionCall, `${path}.function_call`);
      optionsAt(args, `${path}.function_call.args`);
      const call = { id: typeof id === 'string' ? id : path, name: stringAt(name, `${path}.function_call.name`) };
      this.pendingCalls.push(call);
      return { kind: 'call', ...call, signed };
    }
    if (part.functionResponse != null) return this.result(part.functionResponse, `${path}.function_response`);
    if (part.inlineData != null) {
      const { mimeType, data } = message(part.inlineData, `${path}.inline_data`);
      return inlineMedia(stringAt(mimeType, `${path}.inline_data.mime_type`), stringAt(data, path), path);
    }
    if (part.fileData != null) return linkedMedia(stringAt(message(part.fileData, path).fileUri, `${path}.file_uri`));
    if (Object.keys(part).length > 0) return OTHER;
    throw invalid(`* GenerateContentRequest.${path}.data: required oneof field 'data' must have one initialized field`);
  }

  private result(value: unknown, path: string): Part {
    const { id, name, response } = message(value, path);
    const named = this.pendingCalls.filter((call) => call.name === name);
    const call = named.find((candidate) => candidate.id === id) ?? named[0];
    if (call === undefined) throw invalid(`* GenerateContentRequest.${path}.name: no function call has this name.`);
    this.pendingCalls = this.pendingCalls.filter((other) => other !== call);
    return { kind: 'result', id: call.id, text: unwrapped(objectAt(response, `${path}.response`)) };
  }
}

function unwrapped(response: JsonObject): string {
  const value = response.output ?? response.error ?? response;
  return typeof value === 'string' ? value : JSON.stringify(value);
}
