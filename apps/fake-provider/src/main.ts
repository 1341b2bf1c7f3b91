#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, InvalidArgumentError } from 'commander';
import type { AwsCredentials } from './dialect';
import { FakeProvider } from './fake-provider';

interface Flags {
  readonly host: string;
  readonly port: number;
  readonly tlsPort?: number;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly apiKey?: string;
  readonly script?: string;
  readonly awsAccessKeyId?: string;
  readonly awsSecretAccessKey?: string;
  readonly awsSessionToken?: string;
}

function toPort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Expected a number from 0 to 65535.');
  return Number(text);
}

function toCredentials(flags: Flags): AwsCredentials[] | undefined {
  const { awsAccessKeyId: accessKeyId, awsSecretAccessKey: secretAccessKey, awsSessionToken: sessionToken } = flags;
  if (accessKeyId !== undefined && secretAccessKey !== undefined)
    return [{ accessKeyId, secretAccessKey, sessionToken }];
  if ((accessKeyId ?? secretAccessKey ?? sessionToken) === undefined) return undefined;
  throw new Error('AWS credentials need both --aws-access-key-id and --aws-secret-access-key.');
}

/** Starts the HTTPS server if the flags ask for one, and returns its origin. */
async function listenWithTls(provider: FakeProvider, flags: Flags): Promise<string | undefined> {
  const { host, tlsPort, tlsCert, tlsKey } = flags;
  if ((tlsPort ?? tlsCert ?? tlsKey) === undefined) return undefined;
  if (tlsPort === undefined || tlsCert === undefined || tlsKey === undefined)
    throw new Error('HTTPS needs --tls-port, --tls-cert and --tls-key.');
  return provider.listen(tlsPort, host, { cert: readFileSync(tlsCert, 'utf8'), key: readFileSync(tlsKey, 'utf8') });
}

new Command('sluice-fake-provider')
  .description('A deterministic OpenAI, Anthropic, Gemini and Bedrock server for tests and benchmarks')
  .option('--host <host>', 'address to listen on', '127.0.0.1')
  .option('--port <port>', 'port to listen on', toPort, 4010)
  .option('--tls-port <port>', 'a second port to listen on, for HTTPS', toPort)
  .option('--tls-cert <file>', 'the certificate for that port, as PEM')
  .option('--tls-key <file>', 'the private key of that certificate, as PEM')
  .option('--api-key <key>', 'refuse requests that lack this key')
  .option('--aws-access-key-id <id>', 'check Bedrock signatures against this key')
  .option('--aws-secret-access-key <secret>', 'the secret of that key')
  .option('--aws-session-token <token>', 'the session token of that key')
  .option('--script <script>', 'default behaviour, such as "latency=50 tokens=200 pace=10"')
  .action(async (flags: Flags) => {
    const { host, port, apiKey, script } = flags;
    const provider = new FakeProvider({ apiKey, script, awsCredentials: toCredentials(flags) });
    // HTTPS starts first, so that a healthy plain port means that both are ready.
    const tlsUrl = await listenWithTls(provider, flags);
    const url = await provider.listen(port, host);
    // As PID 1 in a container, the process would ignore these signals unless it had handlers for them.
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0));
    console.log(`The fake provider is listening on ${url}${tlsUrl === undefined ? '' : ` and ${tlsUrl}`}`);
  })
  .parseAsync()
  .catch((error: Error) => {
    console.error(`error: ${error.message}`);
    process.exit(1);
  });
