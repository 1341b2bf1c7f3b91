import { IsOptional } from 'class-validator';
import { IsLabel } from '@sluice/config';

/** With no filter, the request covers every target. */
export class LearnedRuleQuery {
  @IsOptional() @IsLabel(256) provider?: string;
  /** The model that the provider is asked for. */
  @IsOptional() @IsLabel(256) model?: string;
}

/** Something that a target has refused, and the repair that it then accepted. */
export class LearnedRuleView {
  provider!: string;
  /** The model that the provider is asked for. */
  model!: string;
  /** The kind of repair, such as `token_cap_field`. */
  repair!: string;
  /** The field that the target refused. */
  field!: string;
  /** The change to the target's rules, by their names in the config. */
  rules!: Record<string, unknown>;
  /** The traits of the requests to which the rule applies. */
  when!: Record<string, string>;
  learned_at!: string;
  expires_at!: string;
}

export class LearnedRuleList {
  /** The newest 1,000 rules that match, newest first. */
  data!: LearnedRuleView[];
}

export class ForgottenView {
  /** The number of rules that were forgotten. */
  forgotten!: number;
}
