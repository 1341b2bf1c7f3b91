import { variable, type Environment, type Raw } from '@sluice/config';
import type { Vendor } from '../snapshot';
import type { CatalogSource } from './catalog-source';

/** Returns a source with one provider, named after its type, for each vendor whose variables are set. */
export function environmentSource(
  vendors: ReadonlyMap<string, Vendor>,
  environment: Environment,
  problems: string[],
): CatalogSource {
  const read = (name: string | undefined): string | undefined =>
    name === undefined ? undefined : variable(environment, name);
  const providers = new Map<string, Raw>();
  const variablesByType = new Map<unknown, ReadonlyMap<unknown, string | undefined>>();
  for (const [type, vendor] of vendors) {
    const { variablePrefix: prefix, baseUrl } = vendor;
    const variables = new Map([
      ['api_key', prefix && `${prefix}_API_KEY`],
      ['base_url', baseUrlVariables(vendor).find(read) ?? baseUrlVariables(vendor)[0]],
      ['api_version', type === 'azure' ? `${prefix}_API_VERSION` : undefined],
      ['region', baseUrl?.includes('{region}') ? `${prefix}_REGION` : undefined],
      ['project', type === 'vertex' ? `${prefix}_PROJECT` : undefined],
    ]);
    variablesByType.set(type, variables);
    const raw = new Map([...variables].map(([key, name]) => [key, read(name)])).set('type', type);
    // A cloud's own variables, such as AWS_REGION, are set in most of its pods, so they do not enable a provider.
    const enablingKeys = ['api_key', 'base_url', 'project', ...(type === 'bedrock' ? ['region'] : [])];
    if (enablingKeys.some((key) => raw.get(key) !== undefined)) providers.set(type, raw);
  }
  return {
    providers,
    isDiscovered: true,
    report: ([, type, key], problem) => problems.push(`${variablesByType.get(type)?.get(key)}: ${problem}`),
  };
}

/** Returns the variables that can hold a vendor's base URL. Azure uses `_ENDPOINT`, and older SDKs use `_API_BASE`. */
export function baseUrlVariables({ variablePrefix: prefix, baseUrl }: Vendor): string[] {
  if (prefix === undefined) return [];
  return [...(baseUrl === undefined ? [`${prefix}_ENDPOINT`] : []), `${prefix}_BASE_URL`, `${prefix}_API_BASE`];
}
