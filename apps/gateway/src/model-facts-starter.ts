import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { filter, take } from 'rxjs';
import { ConfigStore } from '@sluice/config';
import { ModelFactsOutcomes } from '@sluice/metrics';
import type { ModelUpdates } from '@sluice/model-updates';

/** Loads the code that updates the model facts once a source is configured, at start or by a reload. */
@Injectable()
export class ModelFactsStarter implements OnModuleDestroy {
  private updates: ModelUpdates | undefined;

  constructor(
    private readonly config: ConfigStore,
    private readonly outcomes: ModelFactsOutcomes,
  ) {}

  async start(): Promise<void> {
    if (this.config.current.modelFacts !== undefined) return this.load();
    const withSource = this.config.snapshots.pipe(filter(({ modelFacts }) => modelFacts !== undefined));
    withSource.pipe(take(1)).subscribe(() => void this.load());
  }

  onModuleDestroy(): void {
    this.updates?.stop();
  }

  private async load(): Promise<void> {
    const { ModelUpdates } = await import('./model-updates.js');
    this.updates = new ModelUpdates(this.config, this.outcomes.counts);
    await this.updates.start();
  }
}
