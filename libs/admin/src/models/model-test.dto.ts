import { IsIn, IsOptional } from 'class-validator';
import { IsLabel, mustBe } from '@sluice/config';

export class ModelTest {
  /** For a wildcard, a name that matches it. */
  @IsOptional() @IsLabel(256) model?: string;
  /** The kind of request to send. By default, that is taken from each target's price and name. */
  @IsOptional()
  @IsIn(['chat', 'embeddings', 'rerank', 'moderations'], mustBe('chat, embeddings, rerank or moderations'))
  kind?: 'chat' | 'embeddings' | 'rerank' | 'moderations';
  /** The team to charge, for a member who belongs to several. */
  @IsOptional() @IsLabel(64) team?: string | null;
}

export class TargetTestView {
  provider!: string;
  /** The model that the provider was asked for. */
  model!: string;
  /** The kind of model that the target was taken for, such as `chat` or `images`. */
  kind!: string;
  /** `untested` means that nothing was sent to the provider. */
  result!: 'ok' | 'failed' | 'untested';
  /** Why the target failed or was not tested. */
  message!: string | null;
  drained!: boolean;
  duration_ms!: number | null;
  /** The test's request in the ledger, if anything was sent. */
  request_id!: string | null;
}

export class ModelTestView {
  /** One result for each of the model's own targets, in their order. */
  data!: TargetTestView[];
}
