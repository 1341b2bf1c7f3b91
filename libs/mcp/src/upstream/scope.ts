import { GatewayError, formatDuration } from '@sluice/core';

type Listener = (reason: GatewayError) => void;

const ENDED = new GatewayError({
  kind: 'cancelled',
  status: 499,
  code: 'client_closed',
  message: 'The request has ended.',
});

/** The lifetime of some work with servers. Aborting it ends all its requests. It costs less than an `AbortSignal`. */
export class Scope {
  reason: GatewayError | undefined = undefined;
  private readonly listeners = new Set<Listener>();

  /** `takeMemory` returns an error if the gateway cannot hold that many more bytes of a response. */
  constructor(readonly takeMemory?: (bytes: number) => GatewayError | undefined) {}

  /** Runs work that belongs to no call, and aborts it after a time. */
  static async within<T>(timeoutMs: number, server: string, work: (scope: Scope) => Promise<T>): Promise<T> {
    const scope = new Scope();
    const timer = setTimeout(() => scope.abort(timedOut(server, timeoutMs)), timeoutMs).unref();
    try {
      return await work(scope);
    } finally {
      clearTimeout(timer);
      scope.end();
    }
  }

  /** Runs work that may end before this scope does, and ends it with this scope at the latest. */
  async nested<T>(work: (scope: Scope) => Promise<T>): Promise<T> {
    const scope = new Scope(this.takeMemory);
    const unlink = this.onAbort((reason) => scope.abort(reason));
    try {
      return await work(scope);
    } finally {
      unlink();
      scope.end();
    }
  }

  /** Returns a function that removes the listener. If the scope has been aborted, the listener is called at once. */
  onAbort(listener: Listener): () => void {
    if (this.reason === undefined) this.listeners.add(listener);
    else listener(this.reason);
    return () => this.listeners.delete(listener);
  }

  abort(reason: GatewayError): void {
    if (this.reason !== undefined) return;
    this.reason = reason;
    for (const listener of this.listeners) listener(reason);
  }

  end(): void {
    this.abort(ENDED);
  }

  /** Settles as `work` does, but rejects as soon as the scope is aborted. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => void work.then(resolve, reject).finally(this.onAbort(reject)));
  }

  sleep(ms: number): Promise<void> {
    let timer: NodeJS.Timeout;
    const slept = new Promise<void>((resolve) => (timer = setTimeout(resolve, ms).unref()));
    return this.race(slept).finally(() => clearTimeout(timer));
  }
}

export function timedOut(server: string, timeoutMs: number): GatewayError {
  const message = `The MCP server "${server}" did not finish within ${formatDuration(timeoutMs)}.`;
  return new GatewayError({ kind: 'timeout', status: 504, code: 'request_timeout', message });
}
