import { GatewayError, addUsage, type ByteList, type Usage } from '@sluice/core';
import type { SplitPlan, RunJob } from '@sluice/dialects';
import type { ResponseHead, ResponseSink, UpstreamCall } from '@sluice/providers';
import type { ResponseReader } from './response-readers';

const MAX_PARALLEL = 8;

/** What a split request needs from its attempt. */
export interface SplitRequestOwner {
  send(body: ByteList, sink: ResponseSink): UpstreamCall;
  /** Returns the reader for one part's response. */
  readerFor(head: ResponseHead, read: (body: ByteList, runJob: RunJob) => Usage | Promise<Usage>): ResponseReader;
  end(): void;
  fail(error: GatewayError): void;
}

interface Part {
  upstream?: UpstreamCall;
  reader?: ResponseReader;
}

/** Sends a request that is too large for its provider in parts, a few at a time. The first failure fails them all. */
export class SplitRequest implements ResponseReader {
  /** The usage of the parts that have succeeded, which is billed even if the rest fail. */
  usage: Usage | undefined = undefined;
  readonly isComplete = false;
  private readonly open = new Set<Part>();
  private started = 0;
  private stopped = false;

  constructor(
    private readonly plan: SplitPlan,
    private readonly owner: SplitRequestOwner,
  ) {}

  /** The share of the parts that have been sent and not refused, and whose usage has not arrived. */
  get unfinishedShare(): number {
    const unfinished = [...this.open].filter(({ upstream, reader }) => upstream?.sent && !reader?.isComplete);
    return unfinished.length / this.plan.bodies.length;
  }

  /** Starts as many parts as there is room for. */
  fill(): void {
    const { bodies } = this.plan;
    while (!this.stopped && this.open.size < MAX_PARALLEL && this.started < bodies.length) this.start(this.started++);
  }

  /** Does nothing, because each part has a reader of its own. */
  push(): boolean {
    return false;
  }

  isOverdue(now: number): boolean {
    for (const part of this.open) if (part.reader?.isOverdue(now)) this.finish(part, false);
    return false;
  }

  close(): ByteList {
    return this.plan.join(this.usage as Usage);
  }

  abandon(): void {
    this.stopped = true;
    for (const { upstream } of this.open) upstream?.cancel();
  }

  private start(index: number): void {
    const part: Part = {};
    const guarded = (step: () => void): void => {
      try {
        step();
      } catch (thrown) {
        this.owner.fail(GatewayError.from(thrown));
      }
    };
    this.open.add(part);
    part.upstream = this.owner.send(this.plan.bodies[index] as ByteList, {
      head: (head) =>
        (part.reader = this.owner.readerFor(head, (body, runJob) => this.plan.readPart(index, body, runJob))),
      data: (bytes) => guarded(() => part.reader?.push(bytes) && this.finish(part, false)),
      end: () => guarded(() => this.finish(part, true)),
      fail: (error) => guarded(() => (part.reader?.isComplete ? this.finish(part, false) : this.owner.fail(error))),
    });
  }

  /** Throws the failure that the response reports. */
  private finish(part: Part, ended: boolean): void {
    const reader = part.reader as ResponseReader;
    const reading = reader.read?.();
    if (reading !== undefined) {
      return void reading
        .then(() => this.stopped || this.finish(part, ended))
        .catch((thrown: unknown) => this.owner.fail(GatewayError.from(thrown)));
    }
    reader.close(ended);
    const usage = reader.usage as Usage;
    this.usage = this.usage === undefined ? usage : addUsage(this.usage, usage);
    this.open.delete(part);
    this.fill();
    if (this.open.size === 0 && !this.stopped) this.owner.end();
  }
}
