import type { Handler } from './call';
import type { Dialect } from './dialect';

/** A route that the provider serves. Only the end of a path is matched, so any prefix works, including Azure's. */
export interface Route {
  /** The HTTP method. The default is POST. */
  readonly method?: string;
  readonly path: RegExp;
  readonly dialect: Dialect;
  readonly handler: Handler;
}
