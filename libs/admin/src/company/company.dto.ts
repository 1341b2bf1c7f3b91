import {
  AccountFields,
  OrganizationSection,
  ProviderBudgetSection,
  Satisfies,
  TAG_NAME,
  TEAM_NAME,
} from '@sluice/config';
import { Page } from '../paging.dto';
import { IsVersion } from '../policies/is-version';
import { BudgetView, DefaultBudgetView, PolicyView, RateView } from '../policies/policy.dto';

export class OrganizationChange extends OrganizationSection {
  /** If given, the change is refused unless this is still the organization's `version`. */
  @IsVersion() if_version?: number;
}

export class OrganizationView extends PolicyView {
  user_budget!: DefaultBudgetView | null;
  user_limits!: RateView;
  member_max_keys!: number;
  member_max_key_days!: number;
  customer_budget!: DefaultBudgetView | null;
  customer_limits!: RateView;
}

export class TagChange extends AccountFields {
  /** If given, the change is refused unless this is still the tag's `version`. */
  @IsVersion() if_version?: number;
}

export class NewTag extends AccountFields {
  /** The tag, exactly as requests carry it. */
  @Satisfies(
    'up to 64 characters, with no comma and no space at either end',
    (name) => typeof name === 'string' && TAG_NAME.test(name),
  )
  name!: string;
}

export class TagView extends PolicyView {
  name!: string;
}

export class TagPage extends Page {
  data!: TagView[];
}

export class ProviderBudgetChange extends ProviderBudgetSection {
  /** If given, the change is refused unless this is still the provider budget's `version`. */
  @IsVersion() if_version?: number;
}

export class NewProviderBudget extends ProviderBudgetSection {
  /** A provider's name, or any name if `providers` is given. */
  @Satisfies(
    'up to 64 letters, digits, dots, dashes, underscores or @',
    (name) => typeof name === 'string' && TEAM_NAME.test(name),
  )
  name!: string;
}

export class ProviderBudgetView {
  name!: string;
  /** A provider budget from the config cannot be changed through the admin API. */
  source!: 'api' | 'config';
  version!: number | null;
  providers!: string[];
  budget!: BudgetView | null;
  budgets!: BudgetView[];
  created_at!: string | null;
}

export class ProviderBudgetPage extends Page {
  data!: ProviderBudgetView[];
}
