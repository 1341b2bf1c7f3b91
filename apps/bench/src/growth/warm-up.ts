import type { Testbed } from '../features/testbed';
import { CONNECTIONS, type Timing } from '../features/rounds';
import type { Variant } from '../features/variants';
import { CHAT } from '../features/workloads';
import type { Measurement } from '../results';

/**
 * The number of warm-up requests for each second of a measurement. Warm-up is a count and not a duration, so that the
 * JIT compiler sees as many requests in a slow variant as in a fast one.
 */
const WARM_UP = 12_500;
const MAX_SECONDS = 600;

/**
 * Probes a variant that has a `spread`, and sends small chats until it is warm and every key or model has been used.
 */
export async function warmUp(testbed: Testbed, variant: Variant, { seconds }: Timing): Promise<Measurement> {
  console.error(`  warming up, ${variant.name}`);
  await testbed.probe(variant, CHAT);
  const requests = Math.max(variant.spread?.count ?? 0, Math.ceil(WARM_UP * seconds));
  const measurement = await testbed.measure(variant, CHAT, {
    connections: 4 * CONNECTIONS,
    seconds: MAX_SECONDS,
    requests,
  });
  await testbed.checkSpread(variant, CHAT);
  return measurement;
}
