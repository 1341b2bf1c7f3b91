import { IsInstance } from 'class-validator';
import {
  Field,
  boolean,
  describeSection,
  duration,
  httpUrl,
  mapping,
  matching,
  oneOf,
  secret,
  text,
  type Kind,
  type Path,
  type RawMap,
  type Report,
} from '@sluice/config';
import { Secret } from '@sluice/core';
import type { Vendor } from '../snapshot';

/** Google's other types of credentials name files, URLs and commands, which its SDK would then use. */
const serviceAccountKey: Kind = {
  expected: "the JSON text of a service account's key",
  rules: [IsInstance(Secret)],
  fromText(value) {
    try {
      const { type, client_email, private_key, private_key_id } = JSON.parse(value) as Record<string, unknown>;
      const isValid = type === 'service_account' && typeof client_email === 'string' && typeof private_key === 'string';
      return isValid ? new Secret(JSON.stringify({ type, client_email, private_key, private_key_id })) : NaN;
    } catch {
      return NaN;
    }
  },
  sensitive: true,
};

export class ProviderSection {
  @Field(text, 'required') type!: string;
  @Field(httpUrl) baseUrl: string | undefined;
  @Field(secret) apiKey: Secret | undefined;
  @Field(oneOf(['chat', 'responses'])) api: 'chat' | 'responses' | undefined;
  @Field(matching(/^[\w.-]+$/, 'a version such as 2024-10-21')) apiVersion: string | undefined;
  @Field(matching(/^[a-z\d-]+$/, 'a region such as us-east-1')) region: string | undefined;
  @Field(matching(/^[a-z\d][a-z\d.:-]*$/, "a Google Cloud project's id or number")) project: string | undefined;
  @Field(text) credentialsFile: string | undefined;
  @Field(serviceAccountKey) credentialsJson: Secret | undefined;
  @Field(secret) accessKeyId: Secret | undefined;
  @Field(secret) secretAccessKey: Secret | undefined;
  @Field(secret) sessionToken: Secret | undefined;
  @Field(text) profile: string | undefined;
  @Field(matching(/^arn:[\w-]+:iam::\d+:role\/\S+$/, 'an ARN such as arn:aws:iam::123456789012:role/name'))
  roleArn: string | undefined;
  @Field(secret) externalId: Secret | undefined;
  @Field(mapping) headers: RawMap = new Map();
  @Field(text) caFile: string | undefined;
  @Field(boolean) http2: boolean = false;
  /** The default is below the 5 s after which uvicorn and Node close an idle connection without notice. */
  @Field(duration()) keepAliveTimeout: number = 4000;
  @Field(duration()) maxConnectionAge: number = 5 * 60_000;
  @Field(boolean) streamOptions: boolean | undefined;
  @Field(boolean) raw: boolean = false;
}

type Property = keyof ProviderSection;

const AWS: readonly Property[] = ['accessKeyId', 'secretAccessKey', 'sessionToken', 'profile', 'roleArn', 'externalId'];

/** The keys that only one type of provider accepts. */
const KEYS_BY_TYPE: Readonly<Record<string, readonly Property[]>> = {
  azure: ['apiVersion'],
  vertex: ['project', 'credentialsFile', 'credentialsJson'],
  bedrock: AWS,
};

/** Pairs of keys in which the first requires the second. */
const REQUIRED_WITH: readonly (readonly [Property, Property])[] = [
  ['accessKeyId', 'secretAccessKey'],
  ['secretAccessKey', 'accessKeyId'],
  ['sessionToken', 'accessKeyId'],
  ['externalId', 'roleArn'],
];

/** Returns the keys, out of all in the section, that this type of provider accepts. */
export function keysOfVendor(type: string, vendor: Vendor): string[] {
  const foreign = Object.entries(KEYS_BY_TYPE).flatMap(([owner, properties]) => (owner === type ? [] : properties));
  if (!vendor.baseUrl?.includes('{region}')) foreign.push('region');
  if (vendor.platform !== undefined) foreign.push('api');
  return describeSection(ProviderSection).flatMap(({ property, key }) =>
    foreign.includes(property as Property) ? [] : key,
  );
}

/** Reports the keys that this type of provider needs but lacks, and those that it would ignore. */
export function checkAgainstVendor(section: ProviderSection, vendor: Vendor, path: Path, report: Report): void {
  const { type, baseUrl } = section;
  const has = (property: Property): boolean => section[property] !== undefined;
  const keyOf = (name: Property): string =>
    describeSection(ProviderSection).find(({ property }) => property === name)?.key ?? name;
  const reportKey = (property: Property, problem: string): void => report([...path, keyOf(property)], problem);

  const regional = vendor.baseUrl?.includes('{region}') ?? false;
  const signsWithRegion = type === 'bedrock' && !has('apiKey');
  if (baseUrl === undefined && vendor.baseUrl === undefined) reportKey('baseUrl', `missing; ${type} has no default`);
  if (regional && (baseUrl === undefined || signsWithRegion) && !has('region') && vendor.defaultRegion === undefined) {
    reportKey('region', `missing; ${type} needs one`);
  }
  if (!regional && has('region')) reportKey('region', `${type} has no regions`);
  if (type === 'vertex' && !has('project')) reportKey('project', 'missing; vertex needs one');
  if (vendor.platform !== undefined && has('api')) reportKey('api', `${type} speaks neither Chat nor Responses`);
  for (const [owner, properties] of Object.entries(KEYS_BY_TYPE)) {
    for (const property of owner === type ? [] : properties.filter(has)) reportKey(property, `only ${owner} takes one`);
  }
  for (const [given, needed] of type === 'bedrock' ? REQUIRED_WITH : []) {
    if (has(given) && !has(needed)) reportKey(needed, `missing; ${keyOf(given)} needs one`);
  }
  const otherCredential = ([...AWS, 'credentialsFile', 'credentialsJson'] as const).find(has);
  if (has('apiKey') && otherCredential !== undefined)
    reportKey(otherCredential, 'cannot be used together with api_key');
  if (has('credentialsFile') && has('credentialsJson'))
    reportKey('credentialsJson', 'cannot be used together with credentials_file');
  if (has('accessKeyId') && has('profile')) reportKey('profile', 'cannot be used together with access_key_id');
  if (
    baseUrl === undefined &&
    vendor.baseUrl !== undefined &&
    !vendor.keyless &&
    !has('apiKey') &&
    section.headers.size === 0
  ) {
    reportKey('apiKey', `missing; ${type} needs one`);
  }
  const route =
    baseUrl &&
    /\/(?:chat\/completions|embeddings|(?:v1|openai)\/responses|v1\/messages)(?=\/*$)/.exec(new URL(baseUrl).pathname);
  if (type === 'gemini' && /\/v1\w*\/openai\/*$/.test(baseUrl ?? '')) {
    reportKey('baseUrl', "is Google's Chat route. Give the bare origin, or use the type openai-compatible");
  }
  if (route && !vendor.showsRouteInUrl)
    reportKey('baseUrl', `expected the URL without ${route[0]}, which the gateway adds`);
}
