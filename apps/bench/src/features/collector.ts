import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * An attribute that occurs once in each request's span. Protobuf stores the name as plain text, so it can be counted.
 */
const SPAN_MARKER = 'sluice.request_id';
/**
 * The gateway's span export delay, instead of the SDK's 5 s. Only a load's last spans wait this long, since batches
 * fill sooner under load.
 */
const DELAY_MS = 200;
const WAIT_TIMEOUT_MS = 3000;

/** An in-process OTLP/HTTP collector that counts request spans. */
export class Collector {
  private spans = 0;
  private readonly server = createServer((request, response) => {
    buffer(request).then(
      (body) => {
        for (let at = body.indexOf(SPAN_MARKER); at !== -1; at = body.indexOf(SPAN_MARKER, at + 1)) this.spans++;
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

  /** The environment variables that make a gateway export to this collector. */
  get env(): Record<string, string> {
    const { port } = this.server.address() as AddressInfo;
    return { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${port}`, OTEL_BSP_SCHEDULE_DELAY: `${DELAY_MS}` };
  }

  /** Waits until `expected` spans have arrived or the wait times out, and returns the number received. */
  async count(expected: number): Promise<number> {
    for (const end = Date.now() + WAIT_TIMEOUT_MS; this.spans < expected && Date.now() < end;) await sleep(20);
    return this.spans;
  }
}
