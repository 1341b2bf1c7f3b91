import type { Schemas } from '../api/client';
import { count } from '../format/numbers';

/** Returns a note on unpriced and estimated requests, so that an understated cost is not taken for the true one. */
export function costCaveat({
  unpriced_requests,
  estimated_requests,
}: Pick<Schemas['UsageView'], 'unpriced_requests' | 'estimated_requests'>): string | undefined {
  const parts = [
    unpriced_requests > 0 && `${count(unpriced_requests)} unpriced`,
    estimated_requests > 0 && `${count(estimated_requests)} estimated`,
  ];
  return parts.filter(Boolean).join(', ') || undefined;
}
