import { Logger } from '@nestjs/common';
import { skip, type Subscription } from 'rxjs';
import type { ConfigStore, ModelFactsSource } from '@sluice/config';
import { setOverlay } from '@sluice/model-facts';
import { OverlayLoader, describeOverlay } from './overlay-loader';
import { RefusedUpdate } from './refused-update';

export type UpdateOutcome = 'applied' | 'partial' | 'unchanged' | 'refused' | 'unavailable';

const logger = new Logger('model-facts');

/** Keeps the operator's overlay of model facts current. The source is read at start, on a timer and after a reload. */
export class ModelUpdates {
  private location: string | undefined;
  private loader: OverlayLoader | undefined;
  private timer: NodeJS.Timeout | undefined;
  private reloads: Subscription | undefined;
  private queue: Promise<void> = Promise.resolve();
  private stopped = false;

  constructor(
    private readonly config: ConfigStore,
    private readonly outcomes: Record<UpdateOutcome, number>,
  ) {}

  async start(): Promise<void> {
    await this.followSetting();
    const first = this.enqueue();
    this.reloads = this.config.snapshots.pipe(skip(1)).subscribe(() => void this.enqueue());
    // With a saved copy, the start does not wait for a server that may be down.
    if (this.loader?.overlay === undefined || !this.config.current.modelFacts?.isUrl) await first;
  }

  stop(): void {
    this.stopped = true;
    this.reloads?.unsubscribe();
    clearTimeout(this.timer);
  }

  private enqueue(): Promise<void> {
    return (this.queue = this.queue.then(() => this.refresh()));
  }

  /** Starts again from the saved copy if the setting names another source than before. */
  private async followSetting(): Promise<ModelFactsSource | undefined> {
    const { modelFacts: source, settings } = this.config.current;
    if (source?.location.reveal() === this.location) return source;
    this.location = source?.location.reveal();
    this.loader = source && new OverlayLoader(settings.dataDir);
    if (source !== undefined) await this.loader?.restore(source);
    // An earlier source's overlay stays until the new source has given a good one.
    if (source === undefined || this.loader?.overlay) setOverlay(this.loader?.overlay);
    return source;
  }

  private async refresh(): Promise<void> {
    clearTimeout(this.timer);
    const source = await this.followSetting();
    if (source === undefined || this.loader === undefined) return;
    this.outcomes[await this.update(this.loader, source)]++;
    await this.loader.save(source).catch((error: Error) => {
      logger.warn(`The model facts could not be saved for the next start. ${error.message}`);
    });
    if (this.stopped) return;
    this.timer = setTimeout(() => void this.enqueue(), this.config.current.settings.modelFactsRefresh).unref();
  }

  private async update(loader: OverlayLoader, source: ModelFactsSource): Promise<UpdateOutcome> {
    try {
      if (!(await loader.update(source, this.config.current.settings.modelFactsAccept)) || loader.overlay === undefined)
        return 'unchanged';
      setOverlay(loader.overlay);
      logger.log(`The model facts ${describeOverlay(loader.overlay)} are in force.`);
      if (loader.heldBack === undefined) return 'applied';
      logger.warn(loader.heldBack);
      return 'partial';
    } catch (error) {
      const outcome = error instanceof RefusedUpdate ? 'refused' : 'unavailable';
      logger.warn(
        `An update of the model facts was ${outcome}, so the last good facts stay. ${(error as Error).message}`,
      );
      return outcome;
    }
  }
}
