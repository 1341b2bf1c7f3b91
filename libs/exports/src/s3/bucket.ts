import { createHash } from 'node:crypto';
import { once } from 'node:events';
import type { S3Config } from '@sluice/config';
import { createAgent, sigV4Signer, type SigV4Signer } from '@sluice/http-client';

export const PUT_TIMEOUT_MS = 30_000;

const MAX_RESPONSE_SIZE = 64 * 1024;

/** Writes objects under the configured prefix of a bucket. */
export class Bucket {
  private signer: SigV4Signer | undefined = undefined;

  constructor(readonly config: S3Config) {}

  /** Returns `undefined` on success, or else a short cause that contains no credential. */
  async put(name: string, body: Buffer, stopped: AbortSignal): Promise<string | undefined> {
    const { config } = this;
    const url = new URL(config.baseUrl + name.split('/').map(encodeURIComponent).join('/'));
    const timeout = AbortSignal.timeout(PUT_TIMEOUT_MS);
    const agent = await createAgent(config, { maxResponseSize: MAX_RESPONSE_SIZE });
    try {
      this.signer ??= await sigV4Signer('s3', config);
      // Signing may have to fetch credentials, which has no deadline of its own.
      const signed = await Promise.race([
        this.signer(url, [body], 'PUT'),
        once(timeout, 'abort').then(() => undefined),
      ]);
      if (signed === undefined) return 'no credentials in time';
      const response = await agent.request({
        method: 'PUT',
        origin: url.origin,
        path: url.pathname,
        headers: {
          ...signed,
          'content-type': 'application/gzip',
          // A bucket with Object Lock requires this checksum.
          'content-md5': createHash('md5').update(body).digest('base64'),
        },
        body,
        signal: AbortSignal.any([timeout, stopped]),
      });
      const code = /<Code>(\w{1,64})<\/Code>/.exec(await response.body.text())?.[1];
      if (response.statusCode < 300 && code === undefined) return undefined;
      return `status ${response.statusCode}${code === undefined ? '' : `, ${code}`}`;
    } catch (error) {
      const { code, name: kind } = error as NodeJS.ErrnoException;
      return typeof code === 'string' ? code : kind;
    } finally {
      await agent.destroy();
    }
  }
}
