import { IsBoolean, IsObject, IsOptional } from 'class-validator';
import { IsLabel, mustBe } from '@sluice/config';
import { Page } from '../paging.dto';
import { EntryView } from './entry.dto';

export class ProviderView extends EntryView {
  type!: string;
  /** The URL in use, without its query. Null if the provider is not served. */
  base_url!: string | null;
  /** The models that have a target at this provider. */
  models!: string[];
  /** True if all of the provider's targets have been drained at once. */
  drained!: boolean;
}

export class ProviderPage extends Page {
  data!: ProviderView[];
}

export class ProviderTypeView {
  type!: string;
  /** The default, in which `{region}` stands for the provider's region. */
  base_url!: string | null;
  /** The fields that a provider of this type accepts. */
  fields!: string[];
}

export class ProviderTypeList {
  data!: ProviderTypeView[];
}

export class ProviderTest {
  /** The provider to test. Without a name, `definition` describes a new provider. */
  @IsOptional() @IsLabel(64) name?: string;
  /** A new provider's fields, or changes to those of the named one. Nothing is saved. */
  @IsOptional() @IsObject(mustBe('an object')) definition?: Record<string, unknown>;
  /** The provider's name for a model, which is sent a tiny request. That request is billed and recorded as usual. */
  @IsOptional() @IsLabel(256) model?: string;
  /** True if the model is an embedding model. By default, that is taken from its price and name. */
  @IsOptional() @IsBoolean(mustBe('true or false')) embeds?: boolean;
}

export class ProviderTestView {
  /** The result of the request to `model`, or else of listing the models. */
  ok!: boolean;
  error!: string | null;
  /** The models that the provider lists. Null if it has no list, or did not return it. */
  models!: string[] | null;
  duration_ms!: number;
}
