import { ByteList, GatewayError, type GatewayErrorFields } from '@sluice/core';

/** The forms in which bodies and errors cross from the worker, since a message keeps no class. */
type Packed =
  | { readonly packed: 'body'; readonly buffer: ArrayBuffer }
  | { readonly packed: 'given body' }
  | { readonly packed: 'error'; readonly fields: GatewayErrorFields; readonly cause: unknown };

/** What a job returned or threw. */
export type Outcome = { readonly value: unknown } | { readonly thrown: unknown };

/** Bodies and errors are looked for in an outcome, its value, that value's fields and those fields' items. */
const DEPTH = 3;

/**
 * Prepares an outcome to be posted, and returns it with the buffers to transfer. A body that is still the `given` bytes
 * is not sent back.
 */
export function pack(outcome: Outcome, given: Buffer): { result: unknown; transfers: ArrayBuffer[] } {
  const transfers: ArrayBuffer[] = [];
  const result = replace(outcome, DEPTH, (value): Packed | undefined => {
    if (value instanceof GatewayError)
      return { packed: 'error', fields: { ...value, message: value.message }, cause: value.cause };
    if (!(value instanceof ByteList)) return undefined;
    if (value.pieces.length === 1 && value.pieces[0] === given) return { packed: 'given body' };
    // A piece may be a view of a buffer that others share, so the body is copied to one of its own.
    const bytes = new Uint8Array(value.length);
    value.pieces.reduce((at, piece) => at + piece.copy(bytes, at), 0);
    transfers.push(bytes.buffer);
    return { packed: 'body', buffer: bytes.buffer };
  });
  return { result, transfers };
}

/** Returns the value of a packed outcome, or throws what the job threw. `given` is the body that the job was given. */
export function unpack(result: unknown, given: ByteList): unknown {
  const outcome = replace(result, DEPTH, (value) => {
    const form = value as Packed | { packed?: undefined };
    if (form.packed === 'given body') return given;
    if (form.packed === 'error') return new GatewayError(form.fields, form.cause);
    return form.packed === 'body' ? ByteList.of(Buffer.from(form.buffer)) : undefined;
  }) as Outcome;
  if ('thrown' in outcome) throw outcome.thrown;
  return outcome.value;
}

/** Copies plain objects and arrays down to `depth`, with each object for which `replacement` has another replaced. */
function replace(value: unknown, depth: number, replacement: (value: object) => unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const replaced = replacement(value);
  if (replaced !== undefined || depth === 0) return replaced ?? value;
  const inner = (item: unknown): unknown => replace(item, depth - 1, replacement);
  if (Array.isArray(value)) return value.map(inner);
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, inner(item)]));
}
