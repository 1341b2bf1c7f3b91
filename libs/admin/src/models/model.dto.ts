import { EntryView } from '../catalog/entry.dto';
import { Page } from '../paging.dto';

/** Dollars per million tokens, at the ordinary tier and context length. */
export class PriceView {
  input!: number;
  output!: number | null;
  cache_read!: number;
  cache_write!: number;
  version!: string;
}

/** A target of a model. The health and load figures are those of the replica that served this request. */
export class TargetView {
  provider!: string;
  model!: string;
  weight!: number;
  /** Null if no price is known, or if the target is a wildcard whose models are each priced from the price list. */
  price!: PriceView | null;
  /** The circuit breaker's state. For a wildcard target, this is the worst state among its models. */
  breaker!: 'closed' | 'half-open' | 'open';
  /** True if the target has been taken out of rotation. */
  drained!: boolean;
  /** The models of a wildcard target that have been drained one at a time. */
  drained_models!: string[];
  /** Null for a member or a team's role, because it counts every team's requests. */
  in_flight!: number | null;
  /** The number of requests that are waiting for capacity under the target's quota. Null whenever `in_flight` is. */
  queued!: number | null;
  /** The recent average latency of non-streaming responses. */
  latency_ms!: number | null;
  /** The recent average time to a stream's first content. */
  first_token_ms!: number | null;
}

export class ModelView extends EntryView {
  aliases!: string[];
  strategy!: string;
  fallbacks!: string[];
  targets!: TargetView[];
}

export class ModelPage extends Page {
  data!: ModelView[];
}
