import type { Rig } from '../features/rig';
import { CONNECTIONS, type Timing } from '../features/rounds';
import type { Variant } from '../features/variants';
import { CHAT } from '../features/workloads';
import type { Measurement } from '../results';

/** Requests for each second of a measurement. A count, so that the compiler has seen as much of a slow variant. */
const WARM_UP = 12_500;
const MAX_SECONDS = 600;

/** Probes a variant with a spread, and sends small chats until it is warm and each key or model has had one. */
export async function warmUp(rig: Rig, variant: Variant, { seconds }: Timing): Promise<Measurement> {
  console.error(`  warming up, ${variant.name}`);
  await rig.probe(variant, CHAT);
  const requests = Math.max(variant.spread?.count ?? 0, Math.ceil(WARM_UP * seconds));
  const measurement = await rig.measure(variant, CHAT, {
    connections: 4 * CONNECTIONS,
    seconds: MAX_SECONDS,
    requests,
  });
  await rig.checkSpread(variant, CHAT);
  return measurement;
}
