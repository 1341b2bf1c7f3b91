/** Thrown if one deployment cannot be served. The message completes "skipped, because ...". */
export class Skip extends Error {}

/** Thrown if the file itself disables a deployment, in which case a reload may stop serving it. */
export class Disabled extends Skip {}
