/** Changes to a request's top-level fields. Values are JSON text. */
export interface BodyEdits {
  /** For fields that the client left out. */
  readonly defaults: ReadonlyMap<string, string>;
  readonly overrides?: ReadonlyMap<string, string>;
  readonly drop: readonly string[];
}
