import type { AddressInfo } from 'node:net';
import { Logger } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { MasterKey } from '@sluice/auth';
import { Configuration } from '@sluice/catalog';
import { ConfigError, type ConfigOptions, type Settings } from '@sluice/config';
import { banner } from './banner';
import { createGateway } from './create-gateway';
import { logObserverErrors } from './observer-errors';
import { Shutdown } from './shutdown';
import { warningsFor } from './warnings';

/** The listen backlog, which Linux caps at `somaxconn`. Node's default of 511 would drop connections in a burst. */
const BACKLOG = 8192;

export async function serve(flags: ConfigOptions['flags'], version: string): Promise<void> {
  const app = await createGateway(flags);
  const logger = new Logger('gateway');
  const configuration = app.get(Configuration);
  const { settings, production, tls } = configuration.config.current;
  for (const warning of warningsFor(configuration.current)) logger.warn(warning);

  logObserverErrors(logger);
  app.get(Shutdown).onSignals(app);
  const url = await listen(app, settings, tls === undefined ? 'http' : 'https');

  if (production) logger.log(`Sluice ${version} is listening on ${url}`);
  else {
    const stream = settings.logFormat === 'json' ? process.stderr : process.stdout;
    stream.write(banner({ version, url, loaded: configuration.current, keyFile: app.get(MasterKey).file }));
  }
}

async function listen(app: NestFastifyApplication, { host, port }: Settings, scheme: string): Promise<string> {
  // For `localhost`, Fastify starts a second server on IPv6, which would have none of the main server's settings.
  const address = host === 'localhost' ? '127.0.0.1' : host;
  try {
    await app.getHttpAdapter().getInstance().listen({ host: address, port, backlog: BACKLOG });
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    const why = code === 'EADDRINUSE' ? 'the port is in use' : code;
    throw new ConfigError([
      `cannot listen on ${host}:${port} (${why}). Choose another with --host and --port, or HOST and PORT.`,
    ]);
  }
  const bound = app.getHttpServer().address() as AddressInfo;
  return `${scheme}://${address.includes(':') ? `[${address}]` : address}:${bound.port}`;
}
