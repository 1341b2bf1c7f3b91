/** Formats epoch milliseconds as ISO 8601 in UTC. Returns null for a missing or infinite time. */
export function isoTime(time: number | null | undefined): string | null {
  return Number.isFinite(time) ? new Date(time as number).toISOString() : null;
}
