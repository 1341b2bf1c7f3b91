import type { ByteList } from '@sluice/core';

/** Gives the headers that authorise one request. It may have to fetch a token first. */
export type Signer = (
  url: URL,
  body: ByteList | undefined,
  method: string,
) => Promise<Readonly<Record<string, string>>>;
