import { ConfigError, type Snapshot } from '@sluice/config';
import { setOverlay } from '@sluice/model-facts';

/**
 * Applies the overlay of model facts as `serve` would, without saving it, and returns a line that describes it. Throws
 * if the source cannot be read or is refused.
 */
export async function checkModelFacts(
  { modelFacts: source, settings }: Snapshot,
  warnings: string[],
): Promise<string | undefined> {
  if (source === undefined) return undefined;
  const { OverlayLoader, describeOverlay } = await import('./model-updates.js');
  const loader = new OverlayLoader(settings.dataDir);
  await loader.restore(source);
  try {
    await loader.update(source, settings.modelFactsAccept);
  } catch (error) {
    const kept = loader.overlay ? `the saved copy ${describeOverlay(loader.overlay)}` : 'only its built-in facts';
    throw new ConfigError([`SLUICE_MODEL_FACTS: the gateway would use ${kept}. ${(error as Error).message}`], []);
  }
  if (loader.heldBack !== undefined) warnings.push(loader.heldBack);
  setOverlay(loader.overlay);
  return loader.overlay && `Model facts: ${describeOverlay(loader.overlay)}.`;
}
