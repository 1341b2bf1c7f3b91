import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { EMPTY, fromEvent, merge, type Subscription } from 'rxjs';
import { changesOf, peekAt } from '@sluice/config';
import { Configuration } from './configuration';

/** Reloads the configuration on SIGHUP, and when the config file changes. */
@Injectable()
export class ConfigReloader implements OnApplicationBootstrap, OnApplicationShutdown {
  private subscription: Subscription | undefined;

  constructor(private readonly configuration: Configuration) {}

  onApplicationBootstrap(): void {
    const { file } = this.configuration;
    const changes = file === undefined ? EMPTY : changesOf(() => peekAt(file.path), file.firstContent);
    this.subscription = merge(fromEvent(process, 'SIGHUP'), changes).subscribe(() => this.configuration.reload());
  }

  onApplicationShutdown(): void {
    this.subscription?.unsubscribe();
  }
}
