import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Sha256 } from '@smithy/core/checksum';
import { SignatureV4 } from '@smithy/signature-v4';
import { freePort } from '../../apps/bench/src/free-port';
import { SERVICES } from '../../apps/bench/src/paths';
import { Process, scratch } from '../support/gateway';
import { eventually } from '../support/wait';

export const S3_KEYS = { accessKeyId: 'key-id-for-tests', secretAccessKey: 's3-secret-for-tests-0123456789' };
export const BUCKET = 'exports';

const signer = new SignatureV4({
  service: 's3',
  region: 'us-east-1',
  credentials: S3_KEYS,
  sha256: Sha256,
  uriEscapePath: false,
});
const credentials = [{ accessKey: S3_KEYS.accessKeyId, secretKey: S3_KEYS.secretAccessKey }];
const IDENTITIES = JSON.stringify({
  identities: [{ name: 'tests', credentials, actions: ['Admin', 'Read', 'List', 'Write'] }],
});

/** SeaweedFS on loopback, with authentication on. Its S3 front is a process of its own, which a test can kill. */
export class S3Server {
  private readonly folder = scratch({ 's3.json': IDENTITIES });
  private front!: Process;

  private constructor(private readonly ports: number[]) {}

  static async start() {
    const ports = new Set<number>();
    while (ports.size < 8) ports.add(await freePort());
    const server = new S3Server([...ports]);
    const parts = ['master', 'volume', 'filer'].flatMap((part, i) => [
      `-${part}.port=${server.ports[2 * i + 2]}`,
      `-${part}.port.grpc=${server.ports[2 * i + 3]}`,
    ]);
    server.weed(
      'server',
      '-dir=.',
      '-ip=127.0.0.1',
      '-filer',
      '-filer.localSocket=filer.sock',
      ...parts,
      '-master.telemetry=false',
      '-master.peers=none',
      '-master.volumeSizeLimitMB=16',
      '-volume.max=32',
      '-volume.minFreeSpace=0',
    );
    server.launch();
    await eventually(async () => expect([200, 409]).toContain((await server.send('PUT', '')).status), 30_000);
    await eventually(
      async () => expect((await server.send('PUT', '/ready', {}, 'x'.repeat(4096))).status).toBe(200),
      30_000,
    );
    return server;
  }

  get url() {
    return `http://127.0.0.1:${this.ports[0]}`;
  }

  launch() {
    const [port, grpc, , , , , filer, filerGrpc] = this.ports;
    this.front = this.weed(
      's3',
      `-port=${port}`,
      `-port.grpc=${grpc}`,
      '-port.iceberg=0',
      `-filer=127.0.0.1:${filer}.${filerGrpc}`,
      '-config=s3.json',
      '-localSocket=s3.sock',
    );
  }

  async crash() {
    this.front.child.kill('SIGKILL');
    await this.front.exited;
  }

  /** Returns the lines of each object under a prefix, by the object's name. */
  async objects(prefix: string): Promise<Record<string, any[]>> {
    const listing = await this.send('GET', '', { 'list-type': '2', prefix });
    expect(listing.status).toBe(200);
    const objects: Record<string, any[]> = {};
    for (const [, name] of (await listing.text()).matchAll(/<Key>(.+?)<\/Key>/g)) {
      const reply = await this.send('GET', `/${name!.replaceAll('=', '%3D')}`);
      const lines = gunzipSync(await reply.arrayBuffer())
        .toString()
        .split('\n');
      expect(lines.pop()).toBe('');
      objects[name!] = lines.map((line) => JSON.parse(line));
    }
    return objects;
  }

  async rows(prefix: string) {
    return Object.values(await this.objects(prefix)).flat();
  }

  private async send(method: string, key: string, query: Record<string, string> = {}, body?: string) {
    const { host, hostname } = new URL(this.url);
    const path = `/${BUCKET}${key}`;
    const { headers } = await signer.sign({
      method,
      protocol: 'http:',
      hostname,
      path,
      query,
      headers: { host },
      body,
    });
    return fetch(`${this.url}${path}?${new URLSearchParams(query).toString()}`, { method, headers, body });
  }

  private weed(command: string, ...args: string[]) {
    const weed = join(SERVICES, 'seaweedfs/bin/weed');
    return new Process({
      command: [weed, `-logdir=${this.folder}`, command, '-ip.bind=127.0.0.1', ...args],
      cwd: this.folder,
    });
  }
}
