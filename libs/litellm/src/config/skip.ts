/** One deployment cannot be served. The message completes "skipped, because ...". */
export class Skip extends Error {}

/** The file itself takes a deployment out of use, so a reload may stop serving it. */
export class Disabled extends Skip {}
