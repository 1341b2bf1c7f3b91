import { DatabaseError } from 'pg';
import { toDriverError } from './faults';

const serverError = (code: string, message = 'It failed.', routine?: string) =>
  Object.assign(new DatabaseError(message, 0, 'error'), { code, routine });
const systemError = (code: string, message = 'It failed.') => Object.assign(new Error(message), { code });

test.each([
  ['a unique violation', serverError('23505'), 'data'],
  ['a number out of range', serverError('22003'), 'data'],
  ['a row that is too large', serverError('54000'), 'data'],
  ['a statement timeout', serverError('57014'), 'slow'],
  ['a deadlock', serverError('40P01'), 'slow'],
  ['a wrong password', serverError('28P01'), 'setup'],
  ['a missing privilege', serverError('42501'), 'setup'],
  ['a syntax error', serverError('42601'), 'statement'],
  ['a server that is shutting down', serverError('57P01'), 'outage'],
  ['too many connections', serverError('53300'), 'outage'],
  ["PostgreSQL's own protocol violation", serverError('08P01', 'It failed.', 'exec_bind_message'), 'statement'],
  ["PgBouncer's unknown database", serverError('08P01', 'no such database: sluice'), 'setup'],
  ["PgBouncer's lost server", serverError('08P01', 'server conn crashed?'), 'outage'],
  ['an expired certificate', systemError('CERT_HAS_EXPIRED'), 'setup'],
  ['a refused connection', systemError('ECONNREFUSED'), 'outage'],
  ['a value that the driver cannot send', new TypeError('It failed.'), 'statement'],
])('%s', (_, error, fault) => {
  expect(toDriverError(error).fault).toBe(fault);
});

test('an error with no message is described by its code', () => {
  expect(toDriverError(systemError('ECONNREFUSED', '')).message).toBe('ECONNREFUSED');
});
