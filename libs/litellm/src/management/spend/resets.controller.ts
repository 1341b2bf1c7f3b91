import { Controller, HttpCode, Param, Post } from '@nestjs/common';
import { Access } from '@sluice/auth';
import { Fields } from '../../accounts/fields';
import { limitsOf } from '../budget-columns';
import { KeyFinder, type Key } from '../key-finder';
import { CurrentActor, RequestFields, refuse, type Actor } from '../request-input';
import { TeamFinder } from '../team-finder';
import { Transactions, setSpend, type Spender } from '../transactions';

/** Batches are small, because every other change to an account waits for each batch's transaction. */
const BATCH = 100;

@Controller()
export class ResetsController {
  constructor(
    private readonly keys: KeyFinder,
    private readonly teams: TeamFinder,
    private readonly transactions: Transactions,
  ) {}

  @Post('key/:key/reset_spend')
  @Access('admin')
  @HttpCode(200)
  async resetKey(
    @CurrentActor() actor: Actor,
    @RequestFields() body: Fields,
    @Param('key') reference: string,
  ): Promise<object> {
    const spend = body.dollars('reset_to') ?? refuse('reset_to', 'is required');
    body.refuseUnread();
    const key = await this.keys.one(actor.principal, reference, 'key');
    const previous_spend = await this.transactions.run(
      actor,
      async (change) => {
        const before = (await setSpend(change, actor, spenderOf(key), spend)) as number;
        if (spend > before) refuse('reset_to', `cannot be more than the current spend of ${before}`);
        return before;
      },
      spend,
    );
    const { max_budget, budget_reset_at } = limitsOf(key.settings);
    return { key_hash: key.token, spend, previous_spend, max_budget, budget_reset_at };
  }

  /** Resets every key and team, and no other kind of account, as LiteLLM does. */
  @Post('global/spend/reset')
  @Access('admin')
  @HttpCode(200)
  async resetAll(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    body.refuseUnread();
    const teams = (await this.teams.visible(actor.principal)).map((team): Spender => ({
      ...team,
      kind: 'team',
      team: team.id,
    }));
    const keyIds = await this.keys.ids(actor.principal, {});
    const reset = (spenders: readonly Spender[]): Promise<void> =>
      this.transactions.run(actor, async (change) => {
        // The ledger locks the rows of spend in this order too, so the two cannot deadlock.
        for (const spender of spenders.toSorted((a, b) => (a.id < b.id ? -1 : 1)))
          await setSpend(change, actor, spender, 0);
      });
    await this.transactions.settingSpend(0, async () => {
      while (teams.length > 0) await reset(teams.splice(0, BATCH));
      while (keyIds.length > 0) await reset((await this.keys.byIds(keyIds.splice(0, BATCH))).map(spenderOf));
    });
    return { message: 'The spend of every key and team has been reset.', status: 'success' };
  }
}

function spenderOf({ id, team, settings }: Key): Spender {
  return { kind: 'key', id, team, settings };
}
