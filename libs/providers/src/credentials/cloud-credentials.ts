import { Logger } from '@nestjs/common';
import { signsWithCloudSdk, type ProviderConfig } from '@sluice/catalog';
import { GatewayError, Secret, Throttle, formatDuration, type ByteList } from '@sluice/core';
import { awsSigner } from './aws';
import { entraSigner } from './entra';
import { googleSigner } from './google';
import type { Signer } from './signer';

const SIGNERS: Readonly<Record<string, (config: ProviderConfig) => Promise<Signer>>> = {
  azure: entraSigner,
  azure_ai: entraSigner,
  bedrock: awsSigner,
  vertex: googleSigner,
};

const WARN_EVERY_MS = 10_000;
const logger = new Logger('providers');

/** Authenticates requests through a cloud vendor's SDK, which is loaded at the first request. */
export class CloudCredentials {
  /** The latest tokens, which are scrubbed from error messages. */
  secrets: readonly Secret[] = [];
  private signer: Promise<Signer> | undefined = undefined;
  private readonly warnings = new Throttle(WARN_EVERY_MS);

  private constructor(
    private readonly config: ProviderConfig,
    private readonly timeout: number,
  ) {}

  /** Returns `undefined` if the provider is not a cloud vendor, or has an API key. */
  static for(config: ProviderConfig, timeout: number): CloudCredentials | undefined {
    return signsWithCloudSdk(config) ? new CloudCredentials(config, timeout) : undefined;
  }

  /** Returns header names and values, alternating. Rejects with a `GatewayError`. */
  async headers(method: string, url: string, body: ByteList | undefined): Promise<string[]> {
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<never>((_resolve, reject) => {
      timer = setTimeout(
        () => reject(new Error(`No token came within ${formatDuration(this.timeout)}.`)),
        this.timeout,
      );
    });
    try {
      this.signer ??= SIGNERS[this.config.type]?.(this.config) as Promise<Signer>;
      const headers = await Promise.race([this.signer.then((sign) => sign(new URL(url), body, method)), timeout]);
      this.secrets = [headers.authorization, headers['x-amz-security-token']].flatMap((value) =>
        value ? new Secret(value) : [],
      );
      return Object.entries(headers).flat();
    } catch (error) {
      // An SDK may cache a failure, such as a file that was not there yet.
      this.signer = undefined;
      throw this.failure(error);
    } finally {
      clearTimeout(timer);
    }
  }

  /** The SDK's message can name accounts and files, so it goes only to the log. */
  private failure(error: unknown): GatewayError {
    const message = `The gateway could not get credentials for the provider "${this.config.name}".`;
    if (this.warnings.allow()) {
      // A parser's message quotes the text that it could not read, which may be a private key.
      const { name, message: cause } = error as Partial<Error>;
      logger.warn(
        `${message} ${name === 'SyntaxError' || /JSON/.test(cause ?? '') ? 'They are not valid JSON.' : cause?.slice(0, 1000)}`,
      );
    }
    return new GatewayError({
      kind: 'misconfigured',
      status: 502,
      code: 'provider_auth_failed',
      message: `${message} Its log has the cause.`,
    });
  }
}
