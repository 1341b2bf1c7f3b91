import { teamName } from '../accounts/names';
import type { AccountConverter } from './account-converter';
import { memberBudgetIdOf, textOf, type Source } from './source';
import type { ToolConverter } from './tool-converter';
import { wantedKeyOwner, type WantedTeam } from './wanted';

export function wantedTeams(source: Source, converter: AccountConverter, tools: ToolConverter): WantedTeam[] {
  return source.all('teams').map((row) => {
    const [team_id, team_alias] = [row.team_id as string, textOf(row.team_alias)];
    const facts = { team_id, team_alias, organization_id: textOf(row.organization_id) };
    const { budget, rpm, tpm, max_concurrent } = converter.of({ budget_id: memberBudgetIdOf(row) }, 'team').policy;
    const member_limits = (rpm ?? tpm ?? max_concurrent) && { rpm, tpm, max_concurrent };
    const label = `team ${JSON.stringify(team_alias ?? team_id)}`;
    const wanted = wantedKeyOwner(label, row, converter.of(row, 'team'), facts, {
      member_budget: budget,
      member_limits,
    });
    return { ...tools.addTo(wanted, row), name: teamName(team_id) };
  });
}
