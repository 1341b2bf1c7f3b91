import { rawOf, type Report } from '@sluice/config';
import { readProvider, type ProviderContext } from '../providers/read-providers';
import { usesCloudIdentity } from '../providers/cloud-identity';
import type { ProviderConfig } from '../snapshot';
import type { StoredAccess } from './stored-access';
import type { StoredEntry } from './stored-entry';

const FILE_FIELDS = ['credentials_file', 'ca_file'];

const CLOUD_IDENTITY =
  "has no credentials of its own, and a stored provider may use the gateway's cloud identity only if SLUICE_STORED_CLOUD_IDENTITY is true";

/** Reads a provider as the file's are read, and keeps it from what the operator has not allowed. */
export function readStoredProvider(
  entry: StoredEntry,
  access: StoredAccess,
  context: ProviderContext,
  report: Report,
): ProviderConfig | undefined {
  const path = ['providers', entry.name];
  const fields = access.resolve(entry, FILE_FIELDS, path, report);
  if (fields === undefined) return undefined;
  const { reach } = access;
  // An invalid value may have come from a variable or a file.
  const unquoted: Report = (at, problem) => report(at, problem.replace(/, not ".*"$/s, ''));
  const provider = readProvider(entry.name, rawOf(fields), { ...context, reach, warnings: [] }, unquoted);
  if (provider !== undefined && reach !== undefined && usesCloudIdentity(provider)) report(path, CLOUD_IDENTITY);
  return provider;
}
