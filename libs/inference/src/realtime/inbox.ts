type Task = () => Promise<void> | void;

/**
 * Handles one socket's messages in order. While a message waits, for admission or for the other side to read, the
 * socket is paused, so the inbox holds only what had already been read.
 */
export class Inbox {
  private readonly queue: Task[] = [];
  private isWaiting = false;

  constructor(
    private readonly source: { pause(): void; resume(): void },
    private readonly onError: (thrown: unknown) => void,
  ) {}

  get isPaused(): boolean {
    return this.isWaiting;
  }

  add(task: Task): void {
    this.queue.push(task);
    this.work();
  }

  private work(): void {
    while (!this.isWaiting && this.queue.length > 0) {
      try {
        const pending = (this.queue.shift() as Task)();
        if (pending instanceof Promise) this.waitFor(pending);
      } catch (thrown) {
        this.onError(thrown);
      }
    }
  }

  private waitFor(pending: Promise<void>): void {
    this.isWaiting = true;
    this.source.pause();
    void pending.catch(this.onError).then(() => {
      this.isWaiting = false;
      this.work();
      if (!this.isWaiting) this.source.resume();
    });
  }
}
