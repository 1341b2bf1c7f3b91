import { hash } from 'node:crypto';
import {
  checkEntryName,
  joinCertificates,
  proxyFor,
  readCertificates,
  readSection,
  suggest,
  variable,
  type NetworkContext,
  type Path,
  type Raw,
  type RawMap,
  type Report,
} from '@sluice/config';
import { Secret } from '@sluice/core';
import type { ProviderConfig, Vendor } from '../snapshot';
import { baseUrlVariables } from '../sources/environment-source';
import { ProviderSection, checkAgainstVendor } from './provider-section';

export interface ProviderContext extends NetworkContext {
  readonly vendors: ReadonlyMap<string, Vendor>;
  readonly warnings: string[];
  readonly reach?: ProviderConfig['reach'];
}

/** Matches the headers that the gateway sets itself, because wrong values would break HTTP. */
const RESERVED_HEADERS =
  /^(?:connection|content-length|content-type|expect|host|keep-alive|proxy-authorization|transfer-encoding|upgrade)$/;

export function readProvider(
  name: string,
  raw: Raw,
  context: ProviderContext,
  report: Report,
): ProviderConfig | undefined {
  const path = ['providers', name];
  checkEntryName(name, path, report);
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
    credentialsJson: section.credentialsJson,
    aws: { accessKeyId, secretAccessKey, sessionToken, profile, roleArn, externalId },
    headers: readHeaders(section.headers, [...path, 'headers'], report),
    ca: joinCertificates([context.sharedCa, ownCa], context.environment),
    http2: section.http2,
    keepAliveTimeout: section.keepAliveTimeout,
    maxConnectionAge: section.maxConnectionAge,
    streamOptions: section.streamOptions,
    raw: section.raw,
    proxy: proxyFor(new URL(baseUrl), context.environment),
    reach: context.reach,
  };
  const secrets = [
    config.apiKey,
    config.proxy,
    config.credentialsJson,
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
