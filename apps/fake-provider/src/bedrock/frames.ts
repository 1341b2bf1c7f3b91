import { crc32 } from 'node:zlib';
import { MemoCache } from '../memo-cache';

const PRELUDE = 12;
const CHECKSUM = 4;
const STRING = 7;

const headerBlocks = new MemoCache<Buffer>(32);

/** Encodes one message in the `application/vnd.amazon.eventstream` format. */
export function frame(kind: 'event' | 'exception', type: string, payload: string): Buffer {
  const headers = headerBlocks.getOrCompute(`${kind} ${type}`, () =>
    Buffer.concat([
      header(`:${kind}-type`, type),
      header(':content-type', 'application/json'),
      header(':message-type', kind),
    ]),
  );
  const end = PRELUDE + headers.length + Buffer.byteLength(payload);
  const bytes = Buffer.allocUnsafe(end + CHECKSUM);
  bytes.writeUInt32BE(bytes.length, 0);
  bytes.writeUInt32BE(headers.length, 4);
  bytes.writeUInt32BE(crc32(bytes.subarray(0, 8)), 8);
  headers.copy(bytes, PRELUDE);
  bytes.write(payload, PRELUDE + headers.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(0, end)), end);
  return bytes;
}

/** Encodes one string header. The name and the value must be ASCII. */
function header(name: string, value: string): Buffer {
  const lengths = Buffer.from([STRING, value.length >> 8, value.length & 0xff]);
  return Buffer.concat([Buffer.from([name.length]), Buffer.from(name), lengths, Buffer.from(value)]);
}
