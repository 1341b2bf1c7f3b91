import { BehaviorSubject, type Observable } from 'rxjs';

/** Holds an immutable snapshot that a reload replaces. A request keeps the snapshot that it started with. */
export class SnapshotStore<T> {
  private readonly subject: BehaviorSubject<T>;

  constructor(private snapshot: T) {
    this.subject = new BehaviorSubject(snapshot);
  }

  get current(): T {
    return this.snapshot;
  }

  /** Emits the current snapshot on subscription, and a new one after every successful reload. */
  get snapshots(): Observable<T> {
    return this.subject;
  }

  /** Makes `next` current without notifying subscribers, so that several stores can change together. */
  replace(next: T): void {
    this.snapshot = next;
  }

  /** Sends the current snapshot to the subscribers. */
  publish(): void {
    this.subject.next(this.snapshot);
  }
}
