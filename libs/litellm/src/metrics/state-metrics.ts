import type { Provider } from '@nestjs/common';
import { makeGaugeProvider } from '@willsoto/nestjs-prometheus';
import type { Gauge } from 'prom-client';
import { AccountDirectory } from '@sluice/accounts';
import { Spending } from '@sluice/budgets';
import { accountOf, limitAt, periodAt } from '@sluice/core';
import { Router, type BreakerState } from '@sluice/routing';
import { DeploymentIndex } from '../deployments/deployment-index';
import { OwnerLabels } from './owner-labels';

const STATES: Readonly<Record<BreakerState, number>> = { closed: 0, 'half-open': 1, open: 2 };
const MAX_TEAMS = 1000;

/** LiteLLM's gauges, read when the gateway is scraped. */
export const STATE_METRICS: Provider[] = [
  makeGaugeProvider({
    name: 'litellm_deployment_state',
    aggregator: 'max',
    help: '0 healthy, 1 half-open, 2 in cooldown.',
    labelNames: ['litellm_model_name', 'model_id', 'api_base', 'api_provider'],
    inject: [DeploymentIndex, Router],
    collect(this: Gauge, deployments: DeploymentIndex, router: Router) {
      this.reset();
      for (const { id, target, apiBase, info, model } of deployments.all) {
        if (model.unlisted.includes(model.name)) continue;
        const labels = {
          litellm_model_name: target.model,
          model_id: id,
          api_base: apiBase,
          api_provider: info.litellm_provider,
        };
        this.set(labels, STATES[router.status(target).breaker]);
      }
    },
  }),
  makeGaugeProvider({
    name: 'litellm_remaining_team_budget_metric',
    aggregator: 'min',
    help: "Dollars left of a team's budget.",
    labelNames: ['team', 'team_alias'],
    inject: [AccountDirectory, Spending, OwnerLabels],
    async collect(this: Gauge, directory: AccountDirectory, spending: Spending, labels: OwnerLabels) {
      const teams = directory.teams
        .flatMap(({ id, name, policy: { budget } }) => (budget && !labels.hidesTeam(name) ? { id, name, budget } : []))
        .slice(0, MAX_TEAMS);
      const queries = teams.map(({ id, budget }) => ({
        account: accountOf('team', id),
        start: periodAt(budget.period, Date.now()).start,
      }));
      // While the database is down, the gauge keeps its last values and the rest of the scrape continues.
      const spent = await spending.spent(queries).catch(() => undefined);
      if (spent === undefined) return;
      this.reset();
      for (const [i, { name, budget }] of teams.entries())
        this.set({ team: name, team_alias: name }, (limitAt(budget, Date.now()) - (spent[i] ?? 0)) / 1e9);
    },
  }),
];
