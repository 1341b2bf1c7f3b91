import { readFileSync, statSync } from 'node:fs';
import type { PostgresAddress, PostgresHost } from '@sluice/config';
import type { Client } from 'pg';
import { DriverError } from '../driver';

/**
 * Enforces `require_auth` and `channel_binding=require`, which `pg` lacks. A request for a method that is not allowed
 * closes the connection before any password is sent. Call the result once connected: it throws if the server let
 * the client in without completing an allowed method.
 */
export function restrictAuthentication(client: Client, address: PostgresAddress, usesTls: boolean): () => void {
  const { connection } = client;
  const refusal = (method: string, isBound: boolean): DriverError | undefined => {
    if (!address.authMethods.includes(method))
      return new DriverError('setup', `the server's authentication method is ${method}, which require_auth rules out`);
    if (address.channelBinding === 'require' && !isBound)
      return new DriverError(
        'setup',
        'channel_binding=require needs TLS and a SCRAM password, but the server used less',
      );
    return undefined;
  };
  let outcome = refusal('none', false);
  const check = (method: string, isBound = false): DriverError | undefined => {
    const error = refusal(method, isBound);
    if (error !== undefined) connection.stream.destroy(error);
    return error;
  };
  connection.on('authenticationCleartextPassword', () => (outcome = check('password')));
  connection.on('authenticationMD5Password', () => (outcome = check('md5')));
  connection.on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
    const error = check('scram-sha-256', usesTls && mechanisms.includes('SCRAM-SHA-256-PLUS'));
    // Only the last message proves that the server knows the password.
    connection.once('authenticationSASLFinal', () => (outcome = error));
  });
  return () => {
    if (outcome !== undefined) throw outcome;
  };
}

/** The URL's password, or else the first that matches in libpq's password file. */
export function passwordFor(address: PostgresAddress, { name, port }: PostgresHost): string {
  const wanted = [name.startsWith('/') ? 'localhost' : name, `${port}`, address.database ?? address.user, address.user];
  const matches = (fields: string[]): boolean => wanted.every((value, i) => fields[i] === '*' || fields[i] === value);
  const password = address.password?.reveal() ?? readPasswordFile(address.passwordFile).find(matches)?.[4];
  if (!password) throw new DriverError('setup', 'the server asks for a password, and none is given');
  return password;
}

function readPasswordFile(path: string | undefined): string[][] {
  if (path === undefined || statSync(path, { throwIfNoEntry: false }) === undefined) return [];
  const lines = readFileSync(path, 'utf8').split(/\r?\n/);
  return lines.map((line) => (line.match(/(?:\\.|[^:\\])+/g) ?? []).map((field) => field.replace(/\\(.)/g, '$1')));
}
