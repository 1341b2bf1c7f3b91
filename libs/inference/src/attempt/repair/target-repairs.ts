import { createHash } from 'node:crypto';
import { GatewayError, type Repair, type RequestTraits } from '@sluice/core';
import type { CallPlan, Plan } from '@sluice/dialects';
import { LearnedRules, type Target } from '@sluice/routing';

/** The most repairs that one request gets at one target, each for a different fault. */
const MAX_REPAIRS = 3;

/** The repairs that one request has had at one target. The target learns them only once it accepts the request. */
export class TargetRepairs {
  readonly repairs: Repair[] = [];
  /** The latest refusal, and the digest of the request that got it. */
  private refused: { readonly error: GatewayError; readonly digest: string } | undefined = undefined;

  constructor(
    private readonly target: Target,
    private readonly traits: RequestTraits,
  ) {}

  /** Adds the first of the candidates whose fault has not been repaired yet. Returns false if there is none. */
  add(candidates: readonly Repair[], error: GatewayError, plan: CallPlan): boolean {
    const repair = candidates.find((candidate) => !this.repairs.some((made) => isSameFault(made, candidate)));
    if (repair === undefined || this.repairs.length === MAX_REPAIRS) return false;
    this.repairs.push(repair);
    this.refused = { error, digest: digestOf(plan) };
    return true;
  }

  /** Plans the retry, and names the repairs in it. Throws the refusal if they change nothing or cannot be made. */
  async plan(planAttempt: () => Plan | Promise<Plan>): Promise<Plan> {
    let plan: Plan;
    try {
      plan = await planAttempt();
    } catch (thrown) {
      const error = GatewayError.from(thrown);
      throw error.kind === 'unsuited' ? (this.refused?.error ?? error) : error;
    }
    if ('body' in plan && digestOf(plan) === this.refused?.digest) throw this.refused.error;
    const dropped = new Set([...(plan.dropped?.split(', ') ?? []), ...this.repairs.map(({ field }) => field)]);
    // Each attempt has a plan of its own, which may be an instance of a class and so cannot be copied.
    return Object.assign(plan, { dropped: [...dropped].join(', ') });
  }

  /** Called when the target has accepted the repaired request. */
  remember(): void {
    for (const repair of this.repairs)
      if (!repair.isOneOff) (this.target.health.learned ??= new LearnedRules()).add(repair, this.traits, Date.now());
  }
}

function isSameFault(a: Repair, b: Repair): boolean {
  if (a.kind !== b.kind) return false;
  if (a.kind === 'beta') return a.rules.droppedBetas?.join() === b.rules.droppedBetas?.join();
  return a.kind === 'token_cap_field' || a.field === b.field;
}

function digestOf({ body, headers }: CallPlan): string {
  const hash = createHash('sha256').update(JSON.stringify([...(headers ?? [])]));
  for (const piece of body.pieces) hash.update(piece);
  return hash.digest('base64');
}
