import type { ByteList } from '@sluice/core';
import { KEEPS_READINGS, SURVEYED, type BodySurvey } from '../body-survey';
import type { ClientDialect } from '../client-dialect';
import { CLIENT_DIALECTS } from '../client-dialects';
import type { ClientRequest } from '../client-request';
import { readClientSafety } from '../client-safety';
import { scanEmbeddingsRequest } from '../embeddings/embeddings-request';
import { scanCountRequest } from '../messages/messages-request';
import { PASSTHROUGH_ENDPOINTS, type PassthroughEndpoint } from '../passthrough/passthrough-endpoints';
import { scanPassthrough } from '../passthrough/passthrough-request';
import type { RequestBody } from '../request-body';
import { scanCompactRequest } from '../responses/responses-request';

type Scan = ClientDialect['scanRequest'];

/** The scans of JSON requests, by the names under which another thread knows them. */
const SCANS = new Map<string, Scan>([
  ...Object.values(CLIENT_DIALECTS).map(({ name, scanRequest }) => [name, scanRequest] as const),
  ...Object.values(CLIENT_DIALECTS).flatMap(
    ({ pathApi }) => pathApi?.actions.map(({ suffix, scan }) => [suffix, scan] as const) ?? [],
  ),
  ['count_tokens', scanCountRequest],
  ['compact', scanCompactRequest],
  ['embeddings', scanEmbeddingsRequest],
  ...Object.values(PASSTHROUGH_ENDPOINTS).map(
    (endpoint) => [endpoint.path, (body: ByteList): ClientRequest => scanPassthrough(endpoint, body)] as const,
  ),
]);

export function scanNamed(name: string): Scan {
  return SCANS.get(name) as Scan;
}

/** Returns `undefined` for a scan that cannot run on another thread, such as that of a form. */
export function nameOfScan(scan: Scan): string | undefined {
  return [...SCANS].find(([, known]) => known === scan)?.[0];
}

export function passthroughScan({ path }: PassthroughEndpoint): Scan {
  return scanNamed(path);
}

/** The result of a scan on another thread. */
export interface Surveyed {
  /** The body, which differs from the one that was given if that had a byte-order mark. */
  readonly body: ByteList;
  readonly survey: BodySurvey;
}

/** Runs a scan for another thread, or throws its 400. */
export function survey(body: ByteList, scanName: string): Surveyed {
  KEEPS_READINGS.add(body);
  const scanned = scanNamed(scanName)(body).body as RequestBody;
  readClientSafety(scanned);
  return { body, survey: scanned.survey };
}

/** Makes later scans of `body` use the survey that another thread has made of it. */
export function adoptSurvey(body: ByteList, surveyed: Surveyed): void {
  if (surveyed.body !== body) {
    body.clear();
    body.push(surveyed.body.join());
  }
  SURVEYED.set(body, surveyed.survey);
}
