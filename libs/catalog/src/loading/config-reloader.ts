import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { EMPTY, fromEvent, merge, type Subscription } from 'rxjs';
import { changesOf, peekAt } from '@sluice/config';
import { Configuration } from './configuration';

/** Reloads the configuration on SIGHUP, and when the config file or a file that it refers to changes. */
@Injectable()
export class ConfigReloader implements OnApplicationBootstrap, OnApplicationShutdown {
  private subscription: Subscription | undefined;

  constructor(private readonly configuration: Configuration) {}

  onApplicationBootstrap(): void {
    const { file, secretFiles, storedFiles } = this.configuration;
    const changes = file === undefined ? EMPTY : changesOf(() => peekAt(file.path), file.firstContent);
    // A config that came through a pipe cannot be read again, and trying could block forever.
    const isPiped = file !== undefined && file.firstContent === undefined;
    const rotations = isPiped ? EMPTY : merge(secretFiles.changes(), storedFiles.changes());
    this.subscription = merge(fromEvent(process, 'SIGHUP'), changes, rotations).subscribe(() =>
      this.configuration.reload(),
    );
  }

  onApplicationShutdown(): void {
    this.subscription?.unsubscribe();
  }
}
