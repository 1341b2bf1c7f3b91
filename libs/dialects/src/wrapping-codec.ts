import type { GatewayError, Usage } from '@sluice/core';
import type { SseEvent, StreamCodec } from '@sluice/streaming';

/** The base of a codec that changes the events on their way to or from another codec, and leaves the rest to that codec. */
export abstract class WrappingCodec implements StreamCodec {
  constructor(protected readonly inner: StreamCodec) {}

  get contentEvents(): number {
    return this.inner.contentEvents;
  }

  get finished(): boolean {
    return this.inner.finished;
  }

  get ended(): boolean {
    return this.inner.ended;
  }

  get usage(): Usage | undefined {
    return this.inner.usage;
  }

  abstract event(event: SseEvent): string;

  abstract close(): string;

  stray(text: string): void {
    this.inner.stray(text);
  }

  failure(error: GatewayError): string | undefined {
    return this.inner.failure?.(error);
  }

  heartbeat(): string | undefined {
    return this.inner.heartbeat?.();
  }
}
