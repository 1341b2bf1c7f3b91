import type { Handler } from './call';
import type { Dialect } from './dialect';

/** A route that the provider serves. Only the end of a path counts, so any prefix works, Azure's too. */
export interface Route {
  /** The default is POST. */
  readonly method?: string;
  readonly path: RegExp;
  readonly dialect: Dialect;
  readonly handler: Handler;
}
