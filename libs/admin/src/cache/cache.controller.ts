import { Controller, Delete, Query, UsePipes } from '@nestjs/common';
import { AccountDirectory, AccountStore, canSeeTeamId, resolveTeamName, type Team } from '@sluice/accounts';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { ALL, Purges, modelScope } from '@sluice/cache';
import { accountOf, forbidden, invalidRequest, notFound, tenantOf } from '@sluice/core';
import { Router } from '@sluice/routing';
import { InputPipe } from '../input/input.pipe';
import { KeyViews } from '../keys/key-views';
import { PurgeQuery, type PurgeView } from './cache.dto';

@Controller('admin/v1/cache')
@UsePipes(InputPipe)
export class CacheController {
  constructor(
    private readonly purges: Purges,
    private readonly store: AccountStore,
    private readonly directory: AccountDirectory,
    private readonly keys: KeyViews,
    private readonly router: Router,
  ) {}

  /** Purge the response cache */
  @Delete()
  @Access('team_admin')
  async purge(@CurrentPrincipal() principal: Principal, @Query() query: PurgeQuery): Promise<PurgeView> {
    const { scope, team } = await this.scopeOf(principal, query);
    const purged = team === undefined ? scope : accountOf('team', team.name);
    await this.store.transaction(principal.keyId, async (change) => {
      await change.audit(purged, team?.id ?? null, { action: 'cache.purge', changes: {} });
      await this.purges.add(change.session, scope);
    });
    await this.purges.read();
    return { purged };
  }

  private async scopeOf(
    principal: Principal,
    { team: asked, key_id, model }: PurgeQuery,
  ): Promise<{ scope: string; team?: Team }> {
    if ([asked, key_id, model].filter(Boolean).length > 1)
      throw invalidRequest('invalid_value', 'Give at most one of team, key_id and model.');
    if (model !== undefined) {
      if (principal.confinedTo !== undefined)
        throw forbidden('role_required', "Only an admin can purge a model's cache.", 'model');
      return { scope: modelScope(this.router.resolve(model).config.name) };
    }
    const key = key_id === undefined || key_id === 'master' ? undefined : await this.keys.one(principal, key_id);
    const name = resolveTeamName(principal, key?.team ?? asked);
    if (name === undefined)
      return { scope: key_id === undefined ? ALL : tenantOf({ key_id, team: null, user_id: key?.user ?? null }) };
    // Another replica may have just given the name to a new team.
    await this.directory.sync();
    const team = this.directory.team(name);
    if (team === undefined || !canSeeTeamId(principal, team.id)) throw notFound('team', name);
    return { scope: accountOf('team', team.id), team };
  }
}
