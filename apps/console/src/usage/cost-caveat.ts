import type { Schemas } from '../api/client';
import { count } from '../format/numbers';

/** So that a low cost cannot pass for a true one. */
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
