import { DatabaseError as ServerError } from 'pg';
import { DriverError, type Fault } from '../driver';

/** Classifies errors by SQLSTATE. The first pattern that matches applies. */
const SERVER_FAULTS: readonly (readonly [RegExp, Fault])[] = [
  [/^(?:2[23]|54000)/, 'data'],
  [/^(?:57014|55P03|40)/, 'slow'],
  [/^(?:28|3D000|42501)/, 'setup'],
  [/^(?:42|0A|21|25P0[12]|2B|3F|54|P0)/, 'statement'],
];

const PROTOCOL_VIOLATION = '08P01';

/** PgBouncer gives one code to all of its errors, so only the text tells a wrong setting from an outage. */
const POOLER_SETUP =
  /no such (?:database|user)|(?:database|role) ".*" does not exist|authentication failed|login rejected|unsupported startup parameter|SSL required|transaction blocks not allowed/i;

const TLS_CODE = /CERT|SIGNATURE|CRL|^INVALID_(?:CA|PURPOSE)|^ERR_(?:SSL|TLS|OSSL)/;

export function isTlsError(error: unknown): boolean {
  return TLS_CODE.test((error as NodeJS.ErrnoException).code ?? '');
}

/** True if the server may have rejected the connection for using TLS, or for not using it. */
export function mayWantOtherEncryption(error: unknown): boolean {
  return error instanceof ServerError && (error.code === '28000' || error.code === PROTOCOL_VIOLATION);
}

export function toDriverError(error: unknown): DriverError {
  if (error instanceof DriverError) return error;
  const { message, code } = error as NodeJS.ErrnoException;
  return new DriverError(faultOf(error as Error), message.trim() || String(code));
}

function faultOf(error: Error): Fault {
  if (!(error instanceof ServerError)) {
    // pg's own SASL errors, such as for a missing password, have no code.
    if (isTlsError(error) || error.message.startsWith('SASL')) return 'setup';
    return error.name === 'TypeError' ? 'statement' : 'outage';
  }
  const { code = '', routine, message } = error;
  if (code !== PROTOCOL_VIOLATION) return SERVER_FAULTS.find(([pattern]) => pattern.test(code))?.[1] ?? 'outage';
  // Only PostgreSQL itself names the routine that failed.
  if (routine !== undefined) return 'statement';
  return POOLER_SETUP.test(message) ? 'setup' : 'outage';
}
