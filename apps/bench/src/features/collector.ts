import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** An attribute that a request's span has once. Protobuf holds its name as plain text. */
const MARK = 'sluice.request_id';
/** The last spans of a load are exported after this, and not after the SDK's 5 s. Under load, batches fill sooner. */
const DELAY_MS = 200;
const PATIENCE_MS = 3000;

/** Takes OTLP over HTTP, in this process, and counts the spans of requests. */
export class Collector {
  private spans = 0;
  private readonly server = createServer((request, response) => {
    buffer(request).then(
      (body) => {
        for (let at = body.indexOf(MARK); at !== -1; at = body.indexOf(MARK, at + 1)) this.spans++;
        response.writeHead(200, { 'content-type': 'application/x-protobuf' }).end();
      },
      () => response.destroy(),
    );
  });

  static async start(): Promise<Collector> {
    const collector = new Collector();
    await once(collector.server.listen(0, '127.0.0.1'), 'listening');
    return collector;
  }

  /** What points a gateway here. */
  get env(): Record<string, string> {
    const { port } = this.server.address() as AddressInfo;
    return { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${port}`, OTEL_BSP_SCHEDULE_DELAY: `${DELAY_MS}` };
  }

  /** Waits a while for so many, and gives how many it has. */
  async count(expected: number): Promise<number> {
    for (const end = Date.now() + PATIENCE_MS; this.spans < expected && Date.now() < end;) await sleep(20);
    return this.spans;
  }
}
