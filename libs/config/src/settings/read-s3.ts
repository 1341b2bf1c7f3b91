import type { Secret } from '@sluice/core';
import { variable } from '../input/environment';
import { networkFor, type NetworkContext } from '../network/network-context';
import type { Settings } from './settings';

export interface S3Config {
  /** The HTTP URL of the bucket and the prefix, which ends with a slash. */
  readonly baseUrl: string;
  readonly region: string;
  /** With no keys, AWS's default chain is used. */
  readonly aws: {
    readonly accessKeyId: Secret | undefined;
    readonly secretAccessKey: Secret | undefined;
    readonly sessionToken: Secret | undefined;
    readonly profile: string | undefined;
    readonly roleArn: string | undefined;
  };
  readonly ca: string | undefined;
  readonly proxy: Secret | undefined;
}

const BUCKET_URL = /^s3:\/\/([a-z\d][a-z\d.-]{1,61}[a-z\d])((?:\/+(?!\.\.?(?:\/|$))[\w.=-]+)*)\/*$/;

/** Returns the settings of the S3 export, if it is on. */
export function readS3(settings: Settings, context: NetworkContext, problems: string[]): S3Config | undefined {
  const { s3Url, s3Endpoint, s3AccessKeyId: accessKeyId, s3SecretAccessKey: secretAccessKey } = settings;
  if (s3Url === undefined) {
    if (settings.s3Content) problems.push('SLUICE_S3_CONTENT: needs SLUICE_S3_URL');
    return undefined;
  }
  const [, bucket, path = ''] = BUCKET_URL.exec(s3Url) ?? [];
  if (bucket === undefined) {
    problems.push(
      'SLUICE_S3_URL: expected s3://BUCKET or s3://BUCKET/PREFIX, with a prefix of letters, digits and _.=-/',
    );
    return undefined;
  }
  if ((accessKeyId === undefined) !== (secretAccessKey === undefined))
    problems.push('SLUICE_S3_ACCESS_KEY_ID and SLUICE_S3_SECRET_ACCESS_KEY: expected both or neither');
  const region =
    settings.s3Region ??
    variable(context.environment, 'AWS_REGION') ??
    variable(context.environment, 'AWS_DEFAULT_REGION') ??
    'us-east-1';
  const endpoint = s3Endpoint ?? `https://s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  // AWS's certificates do not cover a bucket whose name has a dot.
  const isPathStyle = settings.s3PathStyle ?? (s3Endpoint !== undefined || bucket.includes('.'));
  const root = endpoint.replace(/\/+$/, '');
  const bucketUrl = isPathStyle ? `${root}/${bucket}` : root.replace('://', `://${bucket}.`);
  if (!URL.canParse(bucketUrl) || bucketUrl.includes('?')) {
    problems.push("SLUICE_S3_ENDPOINT: expected a URL with no query, and a host name unless the style is the path's");
    return undefined;
  }
  const folders = path.split('/').filter(Boolean).map(encodeURIComponent);
  const { s3SessionToken: sessionToken, s3Profile: profile, s3RoleArn: roleArn } = settings;
  return {
    baseUrl: `${[bucketUrl, ...folders].join('/')}/`,
    region,
    aws: { accessKeyId, secretAccessKey, sessionToken, profile, roleArn },
    ...networkFor(bucketUrl, context),
  };
}
