import { Injectable } from '@nestjs/common';
import { Subject, firstValueFrom } from 'rxjs';

/** Counts the requests that are under way, so that shutdown can wait for them. */
@Injectable()
export class OpenRequests {
  count = 0;
  /** The open WebSockets, which `count` includes. */
  webSockets = 0;
  /** True once shutdown has begun. Each response then tells its client to close the connection. */
  isClosing = false;
  private readonly emptied = new Subject<void>();

  add(): void {
    this.count++;
  }

  remove(): void {
    if (--this.count === 0 && this.isClosing) this.emptied.next();
  }

  startClosing(): void {
    this.isClosing = true;
  }

  /** Resolves when every request has been settled and its last byte has been sent. Call `startClosing` first. */
  async drained(): Promise<void> {
    if (this.count > 0) await firstValueFrom(this.emptied);
  }
}
