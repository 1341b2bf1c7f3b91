import { IsOptional } from 'class-validator';
import { IsLabel } from '@sluice/config';

export class DrainTarget {
  @IsLabel(64) provider!: string;
  /** The provider's name for the model. Without it, all of the provider's targets are meant. */
  @IsOptional() @IsLabel(256) model?: string;
}

export class NewDrain extends DrainTarget {
  @IsOptional() @IsLabel(500) reason?: string;
}

export class DrainView {
  provider!: string;
  model!: string | null;
  reason!: string | null;
  created_at!: string;
}

export class DrainList {
  data!: DrainView[];
  /** The models whose own targets are all drained, and which only a fallback can still serve. */
  models_without_targets!: string[];
}
