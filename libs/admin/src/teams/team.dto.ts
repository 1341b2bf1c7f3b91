import { TEAM_NAME } from '@sluice/config';
import { IsBoolean, IsInt, IsOptional, Max, Min } from 'class-validator';
import { GrantInput, GrantView } from '../grants/grant.dto';
import { Satisfies, mustBe } from '../input/rules';
import { Page } from '../paging.dto';

const WEIGHT = mustBe('a whole number from 1 to 1000');

export class TeamChange extends GrantInput {
  /** Its share of a provider's quota, when others are waiting too. The default is 1. */
  @IsOptional() @IsInt(WEIGHT) @Min(1, WEIGHT) @Max(1000, WEIGHT) weight?: number | null;
  /** Stores its prompts and answers. */
  @IsOptional() @IsBoolean(mustBe('true or false')) log_content?: boolean | null;
}

export class NewTeam extends TeamChange {
  /** Up to 64 letters, digits, dots, dashes, underscores and at signs. It cannot be changed. */
  @Satisfies(
    'up to 64 letters, digits, dots, dashes, underscores or @',
    (name) => typeof name === 'string' && TEAM_NAME.test(name),
  )
  name!: string;
}

export class TeamView extends GrantView {
  name!: string;
  weight!: number;
  log_content!: boolean;
}

export class TeamPage extends Page {
  data!: TeamView[];
}
