import { EventEmitter, once } from 'node:events';
import type { ToPrimary, ToWorker } from './messages';

type MessageOf<Type extends ToWorker['type']> = Extract<ToWorker, { type: Type }>;

/** A worker's end of its channel to the primary. If the channel closes, the cluster module ends the worker at once. */
export class PrimaryLink {
  private readonly messages = new EventEmitter();

  constructor() {
    process.on('message', (message: ToWorker) => this.messages.emit(message.type, message));
  }

  /** Resolves when the message has been written, or can no longer be. */
  send(message: ToPrimary): Promise<void> {
    return new Promise((resolve) => process.send?.(message, () => resolve()));
  }

  on<Type extends ToWorker['type']>(type: Type, listener: (message: MessageOf<Type>) => void): void {
    this.messages.on(type, listener);
  }

  async next<Type extends ToWorker['type']>(type: Type): Promise<MessageOf<Type>> {
    return ((await once(this.messages, type)) as [MessageOf<Type>])[0];
  }
}
