import { Controller, Delete, Get, Query, UsePipes } from '@nestjs/common';
import { AccountStore } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { Router } from '@sluice/routing';
import { InputPipe } from '../input/input.pipe';
import { LearnedRuleQuery, type ForgottenView, type LearnedRuleList } from './learned-rule.dto';

const MAX_LISTED = 1000;

@Controller('admin/v1/learned-rules')
@UsePipes(InputPipe)
export class LearnedRulesController {
  constructor(
    private readonly router: Router,
    private readonly store: AccountStore,
  ) {}

  /** List the rules that this replica has learned from providers' refusals */
  @Get()
  @Access('admin')
  list(@Query() query: LearnedRuleQuery): LearnedRuleList {
    const newest = this.router
      .learnedRules(query)
      .sort((a, b) => b.learnedAt - a.learnedAt)
      .slice(0, MAX_LISTED);
    return {
      data: newest.map(({ provider, model, repair, when, learnedAt, expiresAt }) => ({
        provider,
        model,
        repair: repair.kind,
        field: repair.field,
        rules: inSnakeCase<unknown>(repair.rules),
        when: inSnakeCase<string>(when),
        learned_at: new Date(learnedAt).toISOString(),
        expires_at: new Date(expiresAt).toISOString(),
      })),
    };
  }

  /** Forget the rules that this replica has learned */
  @Delete()
  @Access('admin')
  async forget(@CurrentPrincipal() { keyId }: Principal, @Query() query: LearnedRuleQuery): Promise<ForgottenView> {
    const subject = `target:${query.provider ?? '*'}/${query.model ?? '*'}`;
    await this.store.transaction(keyId, (change) =>
      change.audit(subject, null, { action: 'learned_rules.forget', changes: {} }),
    );
    return { forgotten: this.router.forgetLearnedRules(query) };
  }
}

function inSnakeCase<T>(values: Readonly<Record<string, T>>): Record<string, T> {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name.replace(/[A-Z]/g, '_$&').toLowerCase(), value]),
  );
}
