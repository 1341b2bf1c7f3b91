import { DAY_MS, type Secret } from '@sluice/core';
import {
  boolean,
  duration,
  httpUrl,
  pathOrUrl,
  pemFile,
  integer,
  matching,
  nameList,
  oneOf,
  origins,
  postgresUrl,
  secret,
  secretUrl,
  size,
  text,
  valkeyUrl,
} from '../validation/kinds';
import { Field } from '../validation/section';
import { cipherList } from './cipher-list';
import { encryptionKey, encryptionKeys } from './encryption-keys';
import { groupList, teamGroupList, webOrigin } from '../identity/sign-in-kinds';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const MIB = 2 ** 20;

/** Bodies and events are sometimes decoded to strings, and V8's longest string is just under 512 MiB. */
const MAX_TEXT_SIZE = 500 * MIB;

export const LOG_LEVELS = ['info', 'warn', 'error'] as const;

/**
 * Every scalar setting, with its default. Durations are in milliseconds and sizes are in bytes. A reload can change any
 * setting that `startup-settings.ts` does not name.
 */
export class Settings {
  @Field(matching(/^(?:[\w.-]+|[\da-f.]*:[\da-f.]*:[\w:.%]*)$/i, 'a host name or an IP address, with no port'))
  host: string = '127.0.0.1';
  @Field(integer(0, 65_535)) port: number = 4000;
  @Field(pemFile) tlsCertFile: string | undefined;
  @Field(pemFile) tlsKeyFile: string | undefined;
  @Field(cipherList) tlsCiphers: string | undefined;
  /** Whether HTTPS offers HTTP/2. */
  @Field(boolean) http2: boolean = true;
  /** Whether a port without TLS accepts HTTP/2. */
  @Field(boolean) h2c: boolean = false;
  @Field(integer(1, 10_000)) maxStreamsPerConnection: number = 256;
  @Field(secret) masterKey: Secret | undefined;
  @Field(encryptionKey) encryptionKey: Secret | undefined;
  /** Keys that only decrypt, for the time of a rotation. */
  @Field(encryptionKeys) otherEncryptionKeys: readonly Secret[] = [];
  @Field(secret) metricsToken: Secret | undefined;
  @Field(text) dataDir: string = '.sluice';
  @Field(origins) corsOrigins: readonly string[] = [];
  @Field(pemFile) caFile: string | undefined;
  @Field(valkeyUrl) redisUrl: Secret | undefined;
  @Field(duration()) storeTimeout: number = 500;
  @Field(postgresUrl) databaseUrl: Secret | undefined;
  @Field(matching(/^(?!pg_)[a-z_][a-z\d_]{0,62}$/, 'a name of lower-case letters, digits and underscores'))
  databaseSchema: string = 'sluice';
  @Field(duration()) databaseTimeout: number = 5 * SECOND;
  /** The default is lower under a container's memory limit: see `keyCacheSizeFor`. */
  @Field(integer(100, 10_000_000)) keyCacheSize: number = 100_000;
  /** The default is lower under a container's memory limit: see `customerCacheSizeFor`. */
  @Field(integer(2000, 10_000_000)) customerCacheSize: number = 20_000;

  @Field(webOrigin) consoleOrigin: string | undefined;
  @Field(duration(SECOND, 30 * DAY_MS)) signInTtl: number = 8 * 60 * MINUTE;
  @Field(httpUrl) oidcIssuer: string | undefined;
  @Field(text) oidcClientId: string | undefined;
  @Field(secret) oidcClientSecret: Secret | undefined;
  @Field(nameList) oidcScopes: readonly string[] = ['openid', 'profile', 'email'];
  @Field(text) oidcGroupsClaim: string = 'groups';
  @Field(groupList) oidcAdminGroups: readonly string[] = [];
  @Field(groupList) oidcViewerGroups: readonly string[] = [];
  @Field(teamGroupList) oidcTeamAdminGroups: readonly string[] = [];
  @Field(groupList) oidcMemberGroups: readonly string[] = [];
  @Field(teamGroupList) oidcTeamGroups: readonly string[] = [];
  @Field(duration(SECOND, 30 * DAY_MS)) loginTtl: number = DAY_MS;
  @Field(duration(SECOND, DAY_MS)) loginTokenTtl: number = 15 * MINUTE;
  @Field(secret) scimToken: Secret | undefined;

  @Field(size(2 ** 40)) maxJournalSize: number = 1024 * MIB;
  @Field(duration(DAY_MS, 36_500 * DAY_MS)) ledgerRetention: number = 90 * DAY_MS;
  @Field(secretUrl) alertWebhookUrl: Secret | undefined;
  @Field(secretUrl) exportWebhookUrl: Secret | undefined;
  @Field(secret) webhookSecret: Secret | undefined;
  @Field(oneOf(['standard', 'slack'])) alertWebhookFormat: 'standard' | 'slack' = 'standard';

  @Field(text) s3Url: string | undefined;
  @Field(httpUrl) s3Endpoint: string | undefined;
  @Field(matching(/^[\w-]+$/, 'a region, such as eu-west-1')) s3Region: string | undefined;
  @Field(boolean) s3PathStyle: boolean | undefined;
  @Field(secret) s3AccessKeyId: Secret | undefined;
  @Field(secret) s3SecretAccessKey: Secret | undefined;
  @Field(secret) s3SessionToken: Secret | undefined;
  @Field(text) s3Profile: string | undefined;
  @Field(text) s3RoleArn: string | undefined;
  @Field(duration(100, 15 * MINUTE)) s3Interval: number = MINUTE;
  @Field(boolean) s3Content: boolean = false;

  /** OpenTelemetry's own variables override these three. */
  @Field(text) otlpEndpoint: string | undefined;
  @Field(oneOf(['http/protobuf', 'http/json', 'grpc'])) otlpProtocol:
    'http/protobuf' | 'http/json' | 'grpc' | undefined;
  @Field(secret) otlpHeaders: Secret | undefined;
  /** Overrides `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT`. */
  @Field(boolean) otlpContent: boolean | undefined;
  @Field(httpUrl) langfuseUrl: string | undefined;
  @Field(secret) langfusePublicKey: Secret | undefined;
  @Field(secret) langfuseSecretKey: Secret | undefined;
  @Field(boolean) langfuseContent: boolean = false;
  @Field(boolean) exportFailedContent: boolean = true;

  @Field(duration()) requestTimeout: number = 10 * MINUTE;
  @Field(duration()) streamIdleTimeout: number = 5 * MINUTE;
  @Field(duration()) connectTimeout: number = 10 * SECOND;
  @Field(duration()) heartbeatInterval: number = 30 * SECOND;
  @Field(duration()) receiveTimeout: number = MINUTE;
  @Field(duration()) sendTimeout: number = MINUTE;
  /**
   * The default exceeds the longest idle timeout of common load balancers (600 s), so that the balancer closes first.
   */
  @Field(duration()) keepAliveTimeout: number = 620 * SECOND;
  @Field(duration()) websocketMaxDuration: number = 60 * MINUTE;

  @Field(integer(1, 20)) maxAttempts: number = 3;
  @Field(integer(0, 1_000_000)) breakerFailures: number = 5;
  @Field(duration()) breakerCooldown: number = 10 * SECOND;

  @Field(size(MAX_TEXT_SIZE)) maxBodySize: number = 32 * MIB;
  @Field(size(MAX_TEXT_SIZE)) maxResponseSize: number = 128 * MIB;
  @Field(size(MAX_TEXT_SIZE / 4)) maxEventSize: number = 16 * MIB;
  /** The default is lower under a container's memory limit: see `bufferedSizeFor`. */
  @Field(size(2 ** 40)) maxBufferedSize: number = 256 * MIB;
  @Field(integer(1, 1_000_000)) maxInFlight: number = 10_000;
  @Field(integer(1, 1_000_000)) maxWebsockets: number = 10_000;
  /** Zero turns the check of the event loop's delay off. */
  @Field(duration(0)) maxEventLoopDelay: number = 500;

  @Field(integer(1, 10_000_000)) reservedOutputTokens: number = 4096;
  /** The default is below the heartbeat interval, so that a stream that times out in the queue still gets its 429. */
  @Field(duration(0)) queueTimeout: number = 20 * SECOND;
  @Field(integer(0, 100_000)) maxQueued: number = 1000;

  @Field(integer(1, 1_000_000)) maxMcpStreams: number = 2000;
  @Field(integer(1, 100_000_000)) mcpControlRpm: number = 6000;
  @Field(duration()) mcpListWait: number = 3 * SECOND;
  @Field(boolean) mcpOauthPrivateNetworks: boolean = false;

  @Field(duration(0)) memoryTtl: number = 60 * MINUTE;
  @Field(size(2 ** 40)) memorySize: number = 32 * MIB;

  /** Zero turns caching off for models that do not enable it themselves. */
  @Field(duration(0)) cacheTtl: number = 0;
  @Field(size(2 ** 40)) cacheSize: number = 64 * MIB;
  @Field(nameList) guardrails: readonly string[] = [];
  @Field(size(16 * MIB)) maxContentSize: number = 64 * 1024;
  @Field(duration(SECOND, 36_500 * DAY_MS)) contentRetention: number = 7 * DAY_MS;
  @Field(size(2 ** 40)) maxUploadSize: number = 512 * MIB;
  @Field(size(2 ** 40)) maxSpoolSize: number = 2048 * MIB;
  @Field(duration(100)) jobPollInterval: number = 30 * SECOND;

  /** The names or patterns of the variables that a stored provider may refer to. */
  @Field(nameList) storedVariables: readonly string[] = [];
  /** The folders whose files a stored provider may refer to. */
  @Field(nameList) storedFiles: readonly string[] = [];
  @Field(boolean) storedCloudIdentity: boolean = false;
  /** If false, a config with no providers gets neither those of the usual variables nor the demo. */
  @Field(boolean) discoverProviders: boolean = true;

  @Field(pathOrUrl) modelFacts: Secret | undefined;
  /** The models, as `type/model`, whose large changes in the overlay are applied and not held back. */
  @Field(nameList) modelFactsAccept: readonly string[] = [];
  @Field(duration(SECOND, 7 * DAY_MS)) modelFactsRefresh: number = 60 * MINUTE;

  @Field(duration(0)) drainDelay: number = 0;
  /** The default fits inside Kubernetes' default grace period of 30 s. */
  @Field(duration(0)) drainTimeout: number = 25 * SECOND;
  @Field(duration(0)) flushTimeout: number = 3 * SECOND;

  @Field(oneOf(LOG_LEVELS)) logLevel: (typeof LOG_LEVELS)[number] = 'info';
  @Field(oneOf(['auto', 'json', 'pretty'])) logFormat: 'auto' | 'json' | 'pretty' = 'auto';
}

export function variableFor(key: string): string {
  return ['host', 'port', 'redis_url', 'database_url'].includes(key)
    ? key.toUpperCase()
    : `SLUICE_${key.toUpperCase()}`;
}
