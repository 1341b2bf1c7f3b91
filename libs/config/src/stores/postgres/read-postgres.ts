import { Secret } from '@sluice/core';
import { joinCertificates } from '../../network/certificates';
import { variable } from '../../input/environment';
import type { NetworkContext } from '../../network/network-context';
import type { Settings } from '../../settings/settings';
import { ConfigError } from '../../validation/problems';
import type { RawMap } from '../../validation/section';
import { readPostgresUrl } from './read-url';

export interface PostgresConfig {
  readonly url: Secret;
  readonly schema: string;
  /** The URL's `schema` parameter, unless `SLUICE_DATABASE_SCHEMA` is set. */
  readonly urlSchema?: string;
  readonly ca?: string;
}

/** Validates the database's URL without connecting. `inFile` is the file's `settings` section. */
export function readPostgres(
  { databaseUrl: url, databaseSchema: schema }: Settings,
  inFile: RawMap | undefined,
  { environment, sharedCa }: NetworkContext,
  problems: string[],
): PostgresConfig | undefined {
  if (url === undefined) return undefined;
  try {
    const address = readPostgresUrl(url.reveal(), environment);
    const isSchemaSet = Boolean(variable(environment, 'SLUICE_DATABASE_SCHEMA') ?? inFile?.get('database_schema'));
    const urlSchema = isSchemaSet ? undefined : address.schema;
    if (urlSchema !== undefined && !/^(?!pg_)[\w-]{1,63}$/.test(urlSchema))
      problems.push('DATABASE_URL: schema must be a name of letters, digits, dashes and underscores');
    if (address.serverKind === 'read-only' || address.serverKind.endsWith('standby'))
      problems.push('DATABASE_URL: target_session_attrs must be any, read-write or primary, since Sluice writes');
    return { url, schema, urlSchema, ca: joinCertificates([sharedCa], environment) };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    problems.push(...error.problems);
    return undefined;
  }
}
