import type { Repair, RequestTraits } from '@sluice/core';

/** A rule expires, so that the gateway notices when a provider starts to accept something. */
export const LEARNED_RULE_TTL_MS = 6 * 3_600_000;
export const MAX_LEARNED_RULES = 64;

/** A repair that has worked at a target, and the requests to which it applies. Times are in epoch milliseconds. */
export interface LearnedRule {
  readonly repair: Repair;
  readonly when: Partial<RequestTraits>;
  readonly learnedAt: number;
  readonly expiresAt: number;
}

/** What one model at one provider is known to refuse, from its own refusals. */
export class LearnedRules {
  private readonly rules = new Map<string, LearnedRule>();

  get isEmpty(): boolean {
    return this.rules.size === 0;
  }

  add(repair: Repair, traits: RequestTraits, now: number): void {
    const names = ['api' as const, ...(repair.dependsOn ?? [])];
    const when: Partial<RequestTraits> = Object.fromEntries(names.map((name) => [name, traits[name]]));
    const key = JSON.stringify([repair.kind, repair.rules.droppedFields, repair.rules.droppedBetas, when]);
    this.rules.delete(key);
    this.rules.set(key, { repair, when, learnedAt: now, expiresAt: now + LEARNED_RULE_TTL_MS });
    if (this.rules.size <= MAX_LEARNED_RULES) return;
    // One tenant can add any number of rules of its own, which must not push out the rules that serve everyone.
    const entries = [...this.rules];
    const evicted = entries.find(([, rule]) => rule.when.tenant !== undefined) ?? entries[0];
    if (evicted !== undefined) this.rules.delete(evicted[0]);
  }

  /** Returns the rules that have not expired, oldest first. */
  current(now: number): LearnedRule[] {
    for (const [key, { expiresAt }] of this.rules) if (expiresAt <= now) this.rules.delete(key);
    return [...this.rules.values()];
  }

  repairsFor(traits: RequestTraits, now: number): Repair[] {
    return this.current(now)
      .filter(({ when }) =>
        Object.entries(when).every(([name, value]) => traits[name as keyof RequestTraits] === value),
      )
      .map(({ repair }) => repair);
  }
}
