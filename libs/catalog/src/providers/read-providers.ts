import { hash } from 'node:crypto';
import { Secret } from '@sluice/core';
import { joinCertificates, readCertificates } from './certificates';
import { variable, type Environment } from './environment';

import { suggest, type Path, type Report } from './problems';
import { ProviderSection, checkAgainstVendor } from './provider-section';
import { proxyFor } from './proxy';
import { readSection, type Raw, type RawMap } from './section';
import type { ProviderConfig, Vendor } from './snapshot';

export interface ProviderContext {
  readonly vendors: ReadonlyMap<string, Vendor>;
  readonly environment: Environment;
  /** From `SLUICE_CA_FILE`. */
  readonly sharedCa: string | undefined;
  readonly warnings: string[];
}

/** The gateway writes these itself, and HTTP breaks if they are wrong. */
const RESERVED_HEADERS =
  /^(?:connection|content-length|content-type|expect|host|keep-alive|proxy-authorization|transfer-encoding|upgrade)$/;

export function readProvider(
  name: string,
  raw: Raw,
  context: ProviderContext,
  report: Report,
): ProviderConfig | undefined {
  const path = ['providers', name];
  if (!/^[\w.-]{1,64}$/.test(name))
    report(path, 'expected a name of up to 64 letters, digits, dots, dashes or underscores');
  const section = readSection(ProviderSection, raw, path, report);
  if (section === undefined) return undefined;
  const vendor = context.vendors.get(section.type);
  if (vendor === undefined) {
    report([...path, 'type'], `unknown type "${section.type}". ${suggest(section.type, [...context.vendors.keys()])}`);
    return undefined;
  }
  checkAgainstVendor(section, vendor, path, report);
  const region = section.region ?? vendor.defaultRegion;
  const regionUrl = Object.entries(vendor.regionUrls ?? {}).find(([key]) => key === region)?.[1];
  const baseUrl = section.baseUrl ?? regionUrl ?? vendor.baseUrl?.replace('{region}', region ?? 'none');
  if (baseUrl === undefined) return undefined;
  const ignored =
    section.baseUrl === undefined && baseUrlVariables(vendor).find((key) => variable(context.environment, key));
  if (ignored)
    context.warnings.push(
      `${ignored} is ignored by the provider "${name}", which is declared in a file and uses ${baseUrl}.`,
    );
  const ownCa = readCertificates(section.caFile, (problem) => report([...path, 'ca_file'], problem));
  const { accessKeyId, secretAccessKey, sessionToken, profile, roleArn, externalId } = section;
  const config = {
    name,
    type: section.type,
    baseUrl,
    apiKey: section.apiKey,
    apiVersion: section.apiVersion,
    api: section.api,
    region,
    project: section.project,
    credentialsFile: section.credentialsFile,
    aws: { accessKeyId, secretAccessKey, sessionToken, profile, roleArn, externalId },
    headers: readHeaders(section.headers, [...path, 'headers'], report),
    ca: joinCertificates([context.sharedCa, ownCa], context.environment),
    http2: section.http2,
    keepAliveTimeout: section.keepAliveTimeout,
    maxConnectionAge: section.maxConnectionAge,
    streamOptions: section.streamOptions,
    raw: section.raw,
    proxy: proxyFor(new URL(baseUrl), context.environment),
  };
  const secrets = [
    config.apiKey,
    config.proxy,
    accessKeyId,
    secretAccessKey,
    sessionToken,
    externalId,
    ...config.headers.values(),
  ].map((value) => value?.reveal());
  return { ...config, fingerprint: hash('sha256', JSON.stringify([config, [...config.headers.keys()], secrets])) };
}

export function readHeaders(raw: RawMap, path: Path, report: Report): Map<string, Secret> {
  const headers = new Map<string, Secret>();
  for (const [spelling, given] of raw) {
    const name = spelling.toLowerCase();
    const value = typeof given === 'string' ? given.trim() : undefined;
    const at = [...path, spelling];
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) report(at, 'expected a header name');
    else if (RESERVED_HEADERS.test(name)) report(at, 'the gateway sets this header itself');
    else if (headers.has(name)) report(at, 'appears twice');
    else if (value === undefined || !/^[ -~]*$/.test(value)) report(at, 'expected one line of ASCII text');
    else headers.set(name, new Secret(value));
  }
  return headers;
}

/** `_ENDPOINT` is Azure's name, and `_API_BASE` that of older SDKs. */
function baseUrlVariables({ variablePrefix: prefix, baseUrl }: Vendor): string[] {
  if (prefix === undefined) return [];
  return [...(baseUrl === undefined ? [`${prefix}_ENDPOINT`] : []), `${prefix}_BASE_URL`, `${prefix}_API_BASE`];
}

/** The vendors whose variables are set, each named after its type. */
export function providersFromEnvironment(context: ProviderContext, problems: string[]): ProviderConfig[] {
  const read = (name: string | undefined): string | undefined =>
    name === undefined ? undefined : variable(context.environment, name);
  return [...context.vendors].flatMap(([type, vendor]) => {
    const { variablePrefix: prefix, baseUrl } = vendor;
    const names = new Map<unknown, string | undefined>([
      ['api_key', prefix && `${prefix}_API_KEY`],
      ['base_url', baseUrlVariables(vendor).find(read) ?? baseUrlVariables(vendor)[0]],
      ['api_version', type === 'azure' ? `${prefix}_API_VERSION` : undefined],
      ['region', baseUrl?.includes('{region}') ? `${prefix}_REGION` : undefined],
      ['project', type === 'vertex' ? `${prefix}_PROJECT` : undefined],
    ]);
    const raw = new Map([...names].map(([key, name]) => [key as string, read(name)])).set('type', type);
    // A cloud's own variables, such as AWS_REGION, are set in most of its pods, and so enable nothing.
    const switches = ['api_key', 'base_url', 'project', ...(type === 'bedrock' ? ['region'] : [])];
    if (switches.every((key) => raw.get(key) === undefined)) return [];
    return (
      readProvider(type, raw, context, (path, problem) => problems.push(`${names.get(path[2])}: ${problem}`)) ?? []
    );
  });
}
