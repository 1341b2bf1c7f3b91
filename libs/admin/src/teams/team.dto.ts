import { Satisfies, TEAM_NAME, TeamSection } from '@sluice/config';
import { Page } from '../paging.dto';
import { IsVersion } from '../policies/is-version';
import { DefaultBudgetView, PolicyView, RateView } from '../policies/policy.dto';

export class TeamChange extends TeamSection {
  /** If given, the change is refused unless this is still the team's `version`. */
  @IsVersion() if_version?: number;
}

export class NewTeam extends TeamSection {
  /** Up to 64 letters, digits, dots, dashes, underscores and at signs. A team cannot be renamed. */
  @Satisfies(
    'up to 64 letters, digits, dots, dashes, underscores or @',
    (name) => typeof name === 'string' && TEAM_NAME.test(name),
  )
  name!: string;
}

export class TeamView extends PolicyView {
  name!: string;
  weight!: number;
  log_content!: boolean;
  history_days!: number | null;
  member_budget!: DefaultBudgetView | null;
  member_limits!: RateView;
  customer_budget!: DefaultBudgetView | null;
  customer_limits!: RateView;
}

export class TeamPage extends Page {
  data!: TeamView[];
}
