/** One deployment cannot be served. The message completes "skipped, because ...". */
export class Skip extends Error {}
