import { GatewayError } from '@sluice/core';

/** One tenant's texts by key, which every replica sees alike. Methods reject with a 503 while the store is down. */
export interface RecordStore {
  /** The most bytes in one text. It is 0 if the store keeps nothing. */
  readonly maxSize: number;
  /** The age at which a text that is still in use must be written again. Absent if reading it is enough. */
  readonly renewAfterMs: number | undefined;
  read(keys: readonly string[]): Promise<(string | undefined)[]>;
  /** Resolves once every replica can read the text. A text for which there is no room is not kept. */
  write(key: string, text: string): Promise<void>;
  /** Writes a text only if the stored one is still `expected`. Returns false if it is not, or if it is being replaced. */
  replace(key: string, expected: string, text: string): Promise<boolean>;
  delete(keys: readonly string[]): Promise<void>;
}

export function historyUnavailable(): never {
  const message = 'The store that keeps the history of responses is unavailable. Try again shortly.';
  throw new GatewayError({ kind: 'gateway', status: 503, code: 'history_unavailable', message });
}
