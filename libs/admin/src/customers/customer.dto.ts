import { IsBoolean, IsOptional } from 'class-validator';
import { AccountFields, IsLabel, mustBe } from '@sluice/config';
import { Page, PageQuery } from '../paging.dto';
import { IsVersion } from '../policies/is-version';
import { PolicyView } from '../policies/policy.dto';

const BOOLEAN = mustBe('true or false');

export class CustomerFields extends AccountFields {
  /** A display name. */
  @IsOptional() @IsLabel(255) name?: string | null;
  /** If true, all teams draw on one budget and one set of limits. Only a customer with no team can be shared. */
  @IsOptional() @IsBoolean(BOOLEAN) shared?: boolean | null;
}

export class CustomerChange extends CustomerFields {
  /** If given, the change is refused unless this is still the record's `version`. */
  @IsVersion() if_version?: number;
}

export class NewCustomer extends CustomerFields {
  /** The end-user id, exactly as requests carry it. */
  @IsLabel(256) id!: string;
  /** The team whose customer this is. Without a team, the settings apply in each team separately. */
  @IsOptional() @IsLabel(64) team?: string | null;
}

export class CustomerKey {
  /** The team whose customer this is. Omit it for the record that applies in every team. */
  @IsOptional() @IsLabel(64) team?: string;
}

export class CustomerLookup extends CustomerKey {
  /** If true, shows the policy that the team's requests for this end user get, with defaults, even if none is stored. */
  @IsOptional() @IsBoolean(BOOLEAN) effective?: boolean;
}

export class CustomerQuery extends PageQuery {
  /** Lists only this team's records. */
  @IsOptional() @IsLabel(64) team?: string;
  /** The start of the customers' ids. */
  @IsOptional() @IsLabel(32) search?: string;
}

/** For a customer with no team that is not shared, each budget's spend is that of the team that has spent most. */
export class CustomerView extends PolicyView {
  id!: string;
  name!: string | null;
  team!: string | null;
  shared!: boolean;
}

export class CustomerPage extends Page {
  data!: CustomerView[];
}
