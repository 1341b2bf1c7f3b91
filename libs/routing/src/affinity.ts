import { hash } from 'node:crypto';
import type { Target } from './model-table';

/** The facts that tie a request to the target that served its conversation's earlier turns. */
export interface Affinity {
  /** The client's identifier for the conversation. */
  readonly key: string | undefined;
  /** The id of the target that signed the conversation's latest reasoning. */
  readonly issuer: string | undefined;
}

/** Returns the target that the request is tied to, or `undefined` if it is tied to none of `targets`. */
export function pickByAffinity(targets: readonly Target[], { key, issuer }: Affinity): Target | undefined {
  const signer = targets.find(({ id, config }) => id === issuer && config.weight > 0);
  return signer ?? (key === undefined ? undefined : rendezvous(targets, key));
}

/**
 * Picks a target for a key by weighted rendezvous hashing. Every replica picks the same target with no shared
 * state, and removing a target moves only that target's conversations.
 */
export function rendezvous(targets: readonly Target[], key: string): Target {
  let best = targets[0] as Target;
  let bestScore = 0;
  for (const target of targets) {
    const uniform = (hash('sha256', `${target.id} ${key}`, 'buffer').readUIntBE(0, 6) + 0.5) / 2 ** 48;
    const score = target.config.weight / -Math.log(uniform);
    if (score > bestScore) [best, bestScore] = [target, score];
  }
  return best;
}
