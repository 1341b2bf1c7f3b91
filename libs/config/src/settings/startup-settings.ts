import type { Settings } from './settings';

/** The settings that take effect only when the process starts. A reload can change any other, except the stores' URLs. */
export const STARTUP_SETTINGS = [
  'host',
  'port',
  'http2',
  'h2c',
  'maxStreamsPerConnection',
  'dataDir',
  'corsOrigins',
  'storeTimeout',
  'databaseSchema',
  'databaseTimeout',
  'keyCacheSize',
  'customerCacheSize',
  'memoryTtl',
  'memorySize',
  'cacheSize',
  'jobPollInterval',
  'otlpEndpoint',
  'otlpProtocol',
  'otlpContent',
  'langfuseUrl',
  'langfuseContent',
] as const;

export type StartupSettings = Readonly<Pick<Settings, (typeof STARTUP_SETTINGS)[number]>>;
