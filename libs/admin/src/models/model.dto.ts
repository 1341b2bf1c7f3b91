import { Page } from '../paging.dto';

/** Dollars per million tokens, at the ordinary tier and context length. */
export class PriceView {
  input!: number;
  output!: number | null;
  cache_read!: number;
  cache_write!: number;
  version!: string;
}

/** Its state is that of the replica which answered. */
export class TargetView {
  provider!: string;
  model!: string;
  weight!: number;
  /** Null if none is known, or under a wildcard that leaves it to the list. */
  price!: PriceView | null;
  /** Under a wildcard, the worst among its models. */
  breaker!: 'closed' | 'half-open' | 'open';
  in_flight!: number;
  /** Requests that wait for room under its quota. */
  queued!: number;
  /** Recent average time to a whole answer. */
  latency_ms!: number | null;
  /** Recent average time to a stream's first content. */
  first_token_ms!: number | null;
}

export class ModelView {
  name!: string;
  aliases!: string[];
  strategy!: string;
  fallbacks!: string[];
  targets!: TargetView[];
}

export class ModelPage extends Page {
  data!: ModelView[];
}
