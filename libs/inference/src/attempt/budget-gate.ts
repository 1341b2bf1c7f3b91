import { BudgetReservedError } from '@sluice/limits';
import type { Target } from '@sluice/routing';
import type { AttemptBudgets, AttemptHold, BudgetedAttempt } from '../admission/attempt-budgets';
import { ruledOut } from '../admission/budget-errors';
import type { AttemptReservation } from '../call/reservation';

/** Applies provider budgets, and budgets for one model, to the targets that one call tries. */
export class BudgetGate {
  /** The refusal of each target that only other calls' reservations were in the way of. */
  private readonly blocked = new Map<Target, AttemptHold>();
  /** A hold that was obtained in the queue, and is kept for the next attempt. */
  private granted: AttemptHold | undefined = undefined;

  constructor(private readonly budgets: AttemptBudgets) {}

  /** Runs an attempt within its budgets. Fails as `full` if the target can be waited for, or else rules it out. */
  async through<T>(attempt: BudgetedAttempt, run: (size: AttemptReservation) => Promise<T>): Promise<T> {
    const { call, target } = attempt;
    const granted = this.granted?.target === target ? this.granted : undefined;
    if (granted !== undefined) this.granted = undefined;
    const hold = granted ?? (await this.budgets.reserve(attempt));
    const { refusal } = hold.admission;
    if (refusal instanceof BudgetReservedError) this.blocked.set(target, hold);
    else this.blocked.delete(target);
    if (refusal !== undefined) throw refusal instanceof BudgetReservedError ? refusal.asFull() : ruledOut(refusal);
    const costBefore = call.record.knownCost;
    const settle = (): void => this.budgets.settle(hold, call.record.knownCost - costBefore);
    try {
      const result = await run(hold.size);
      // A job's hold must last until the job has been registered, which happens after its attempt.
      call.onFinish(settle);
      return result;
    } catch (error) {
      settle();
      throw error;
    }
  }

  isBlocked(target: Target): boolean {
    return this.blocked.has(target);
  }

  /** Waits until a blocked target's budgets have room for the attempt, or are spent. */
  async wait(target: Target): Promise<void> {
    const refused = this.blocked.get(target) as AttemptHold;
    this.blocked.delete(target);
    this.close();
    this.granted = await this.budgets.wait(refused);
  }

  /** Releases a hold that was granted and not used. */
  close(): void {
    if (this.granted !== undefined && this.granted.admission.refusal === undefined)
      this.budgets.settle(this.granted, 0);
    this.granted = undefined;
  }
}
