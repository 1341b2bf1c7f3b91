export class LastErrorView {
  time!: string;
  /** The model that the provider was asked for. */
  model!: string;
  /** The classification of the error. */
  outcome!: string;
  /** The provider's HTTP status. */
  status!: number | null;
}

export class TargetErrorsView {
  provider!: string;
  /** The target's model as configured, including any wildcard. */
  model!: string;
  /** The number of attempts since `from`, without those that the client cancelled. */
  attempts!: number;
  failed_attempts!: number;
  /** Null if no attempt has failed in the last 24 hours. */
  last_error!: LastErrorView | null;
}

/** Covers every replica, and only the requests that the caller may see. */
export class TargetErrorsList {
  /** The start of the counts: 15 minutes ago, or the time of the 10,000th newest request if that is later. */
  from!: string;
  /** The targets that have attempts or a last error. */
  data!: TargetErrorsView[];
}
