import type { Strategy } from '@sluice/catalog';
import type { Target } from './model-table';

/** Picks one of two or more available targets, which come in the order of the config. */
type Pick = (targets: readonly Target[], stream: boolean) => Target;

/** The share of requests that `lowest-latency` spreads evenly, to notice a slow target getting faster. */
const EXPLORATION = 0.05;

export const PICK: Readonly<Record<Strategy, Pick>> = {
  ordered: (targets) => targets[0] as Target,
  weighted: byWeight,
  /** The attempt loop has already narrowed the targets with `cheapest`. */
  'lowest-cost': byWeight,
  'least-busy': (targets) => byWeight(lowest(targets, load)),
  'lowest-latency': (targets, stream) =>
    byWeight(Math.random() < EXPLORATION ? targets : lowest(targets, (target) => target.health.latency(stream) ?? 0)),
};

/** Returns the targets with the lowest expected cost. A target with no price, or a standby, ranks last. */
export function cheapest(targets: readonly Target[], cost: (target: Target) => number | undefined): Target[] {
  return lowest(targets, (target) => (target.config.weight === 0 ? Infinity : (cost(target) ?? Number.MAX_VALUE)));
}

/** A target of weight zero is a standby, picked only when no other is left. */
function byWeight(targets: readonly Target[]): Target {
  let point = Math.random() * targets.reduce((total, target) => total + target.config.weight, 0);
  return targets.find((target) => (point -= target.config.weight) < 0) ?? (targets[0] as Target);
}

function load({ config, health }: Target): number {
  return config.weight === 0 ? Infinity : health.inFlight / config.weight;
}

function lowest(targets: readonly Target[], score: (target: Target) => number): Target[] {
  const best = Math.min(...targets.map(score));
  return targets.filter((target) => score(target) === best);
}
