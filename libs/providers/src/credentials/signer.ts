import type { ByteList } from '@sluice/core';

/** Returns the headers that authorise one request, after fetching a token if necessary. */
export type Signer = (
  url: URL,
  body: ByteList | undefined,
  method: string,
) => Promise<Readonly<Record<string, string>>>;
