import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import {
  EMPTY,
  distinctUntilChanged,
  exhaustMap,
  filter,
  fromEvent,
  interval,
  map,
  merge,
  pairwise,
  skip,
  startWith,
  type Observable,
  type Subscription,
} from 'rxjs';
import { ConfigStore } from './config-store';
import { peekAt } from './environment';

const POLL_MS = 500;

/** Reloads the config on SIGHUP, and when its file changes. */
@Injectable()
export class ConfigReloader implements OnApplicationBootstrap, OnApplicationShutdown {
  private subscription: Subscription | undefined;

  constructor(private readonly store: ConfigStore) {}

  onApplicationBootstrap(): void {
    const { file } = this.store;
    const changes = file === undefined ? EMPTY : changesOf(() => peekAt(file.path), file.firstContent);
    this.subscription = merge(fromEvent(process, 'SIGHUP'), changes).subscribe(() => this.store.reload());
  }

  onApplicationShutdown(): void {
    this.subscription?.unsubscribe();
  }
}

/**
 * Polls the content, because a ConfigMap swaps a symlink above the file, editors replace it, and some
 * volumes report no events at all. New content must be read twice running, so half a write is not loaded.
 */
export function changesOf(
  read: () => Promise<string | undefined>,
  firstContent: string | undefined,
): Observable<unknown> {
  return interval(POLL_MS).pipe(
    exhaustMap(read),
    pairwise(),
    filter(([before, now]) => before === now),
    map(([, now]) => now),
    startWith(firstContent),
    distinctUntilChanged(),
    skip(1),
  );
}
