import { ConfigError, type Snapshot } from '@sluice/config';
import { setOverlay } from '@sluice/model-facts';
import { OverlayLoader, describeOverlay } from '@sluice/model-updates';

/**
 * Applies the overlay of model facts as `serve` would, without saving it, and returns a line that describes it. Throws
 * if the source cannot be read or is refused.
 */
export async function checkModelFacts({ modelFacts: source, settings }: Snapshot): Promise<string | undefined> {
  if (source === undefined) return undefined;
  const loader = new OverlayLoader(settings.dataDir);
  await loader.restore(source);
  try {
    await loader.update(source);
  } catch (error) {
    const kept = loader.overlay ? `the saved copy ${describeOverlay(loader.overlay)}` : 'only its built-in facts';
    throw new ConfigError([`SLUICE_MODEL_FACTS: the gateway would use ${kept}. ${(error as Error).message}`], []);
  }
  setOverlay(loader.overlay);
  return loader.overlay && `Model facts: ${describeOverlay(loader.overlay)}.`;
}
