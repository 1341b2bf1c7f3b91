import { joinCertificates } from '../certificates';
import { variable } from '../environment';
import { ConfigError } from '../problems';
import type { ProviderContext } from '../read-providers';
import type { RawMap } from '../section';
import type { Settings } from '../settings';
import type { PostgresConfig } from '../snapshot';
import { readPostgresUrl } from './read-url';

/** Checks the URL without connecting. `inFile` is the file's `settings` section. */
export function readPostgres(
  { databaseUrl: url, databaseSchema: schema }: Settings,
  inFile: RawMap | undefined,
  { environment, sharedCa }: Pick<ProviderContext, 'environment' | 'sharedCa'>,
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
