import type { Bill } from './bill';
import type { Endpoint } from './endpoints';
import type { FailureKind, GatewayError } from './gateway-error';
import type { NanoUsd } from './money';
import type { RepairKind } from './repair';
import type { RequestDetails, SkippedTarget } from './request-details';
import { newRequestId } from './request-id';
import { addUsage, type Usage } from './usage';

export type Outcome = 'ok' | 'error' | 'cancelled';

/** A provider's own description of a failure, without credentials and of bounded length. */
export interface ProviderMessage {
  readonly text: string;
  /** True if it could quote the prompt or the response, so that only the content log may keep it. */
  readonly isContent: boolean;
}

/** A call to a provider. A failed attempt can be billed too. */
export interface AttemptRecord extends Bill {
  readonly provider: string;
  /** The target's model as configured, including any wildcard. Safe as a metric label. */
  readonly target: string;
  /** The model that the provider was asked for. */
  readonly model: string;
  readonly outcome: 'ok' | FailureKind;
  /** The provider's HTTP status, if it sent one. */
  readonly status: number | undefined;
  readonly errorCode: string | undefined;
  readonly message?: ProviderMessage;
  readonly providerRequestId: string | undefined;
  /** The repairs that this attempt was sent with, after the same target had refused the request. */
  readonly repairs?: readonly RepairKind[];
  /** The holders of this attempt's cost that no other field implies: budgets for one model, and a shared customer. */
  readonly chargedTo?: readonly string[];
  readonly durationMs: number;
  readonly priceVersion: string | undefined;
}

/** A request's prompt and response, as the JSON that OpenTelemetry's GenAI conventions define. */
export interface TraceContent {
  readonly system: string | undefined;
  readonly input: string | undefined;
  readonly output: string | undefined;
  readonly isTruncated: boolean;
  readonly conversation: string | undefined;
  /** True if `input` and `output` are a tool's arguments and its result. */
  readonly isToolCall?: boolean;
}

/** A request's part of a distributed trace. Its spans are completed from the request's record. */
export interface RequestTrace {
  readonly id: string;
  /** True if the trace is sampled and a destination takes content. Only then should `content` be set. */
  readonly wantsContent: boolean;
  content: TraceContent | undefined;
  /** Call this once as each of the record's attempts starts. Returns the headers that propagate the trace. */
  startAttempt(provider: { readonly type: string; readonly baseUrl: string }): Readonly<Record<string, string>>;
}

const MAX_CLIENT_REQUEST_ID_LENGTH = 200;
const MAX_SKIPPED = 16;

/** Everything known about one request. The ledger, the log, the metrics and the trace derive only from this record. */
export class RequestRecord {
  readonly clientRequestId: string | undefined;
  /** The method and path, for requests that `endpoint` does not describe. */
  route: string | undefined = undefined;
  keyId: string | undefined = undefined;
  /** The team's name. */
  team: string | undefined = undefined;
  /** The team's id, which no other team has had. The ledger and all that the team owns are stored under it. */
  teamId: string | undefined = undefined;
  /** The id of the user whom the credential belongs to. */
  userId: string | undefined = undefined;
  endUser: string | undefined = undefined;
  tags: readonly string[] | undefined = undefined;
  /** True if the request passed its limits, and so belongs in the ledger. */
  admitted = false;
  /** The model as the client named it. */
  model: string | undefined = undefined;
  /** The configured model that the name matched. Safe as a metric label. */
  configuredModel: string | undefined = undefined;
  stream = false;
  readonly attempts: AttemptRecord[] = [];
  /** The HTTP status sent, or 499 if the client left before one was. */
  status = 0;
  error: GatewayError | undefined = undefined;
  usage: Usage | undefined = undefined;
  /** The total cost. Undefined if the usage is unknown, or if any of it had no price. */
  cost: NanoUsd | undefined = undefined;
  durationMs = 0;
  firstTokenMs: number | undefined = undefined;
  overheadMs: number | undefined = undefined;
  trace: RequestTrace | undefined = undefined;
  details: RequestDetails | undefined = undefined;
  /** The cached result of `serialiseRecord`, since the journal and the log write the same line. */
  line: string | undefined = undefined;

  constructor(
    readonly endpoint: Endpoint,
    clientRequestId: string | undefined,
    /** When the request arrived, in epoch milliseconds. */
    readonly time: number = Date.now(),
    readonly id: string = newRequestId(time),
  ) {
    this.clientRequestId = clientRequestId?.slice(0, MAX_CLIENT_REQUEST_ID_LENGTH);
  }

  get outcome(): Outcome {
    if (this.error === undefined) return 'ok';
    return this.error.kind === 'cancelled' ? 'cancelled' : 'error';
  }

  /** The log level. A failure that is not the client's is a warning, since it needs an operator's attention. */
  get level(): 'info' | 'warn' {
    return this.error === undefined || this.error.status < 500 ? 'info' : 'warn';
  }

  /** What counts against budgets: the whole cost, or the part of it that has rates. */
  get knownCost(): NanoUsd {
    return this.cost ?? this.attempts.reduce((sum, { cost, partialCost = 0 }) => sum + (cost ?? partialCost), 0);
  }

  note(details: RequestDetails): void {
    this.details = { ...this.details, ...details };
  }

  /** Records a skipped target. The attempt loop can skip a target many times, and only the first is kept. */
  noteSkipped(target: Omit<SkippedTarget, 'after_attempts'>): void {
    const { provider, model, reason } = target;
    const known = this.details?.skipped ?? [];
    const isKnown = known.some((old) => old.provider === provider && old.model === model && old.reason === reason);
    if (!isKnown && known.length < MAX_SKIPPED)
      this.note({ skipped: [...known, { ...target, after_attempts: this.attempts.length }] });
  }

  copy(): RequestRecord {
    return Object.assign(new RequestRecord(this.endpoint, undefined), this, { attempts: [...this.attempts] });
  }

  addAttempt(attempt: AttemptRecord): void {
    const { usage, cost } = attempt;
    this.attempts.push(attempt);
    if (usage === undefined) return;
    const costSoFar = this.usage === undefined ? 0 : this.cost;
    this.cost = cost === undefined || costSoFar === undefined ? undefined : costSoFar + cost;
    this.usage = this.usage === undefined ? usage : addUsage(this.usage, usage);
    const { units, tools } = this.usage;
    if (units ?? tools) this.note({ units: { ...tools, ...(units && { [units.name]: units.count }) } });
    if (usage.serviceTier !== undefined) this.note({ service_tier: usage.serviceTier });
    if (attempt.partialCost !== undefined) this.note({ unpriced_items: unpricedItems(this.attempts) });
  }
}

function unpricedItems(attempts: readonly AttemptRecord[]): string[] {
  const lines = attempts.flatMap(({ costLines = [] }) => costLines);
  return [...new Set(lines.filter(({ unpriced }) => unpriced).map(({ item }) => item))];
}

/** Hands each settled request to its observers, synchronously and before the client gets the last byte. */
export class RequestRecords {
  private readonly observers: ((record: RequestRecord) => void)[] = [];

  /** `onError` is called for an observer that throws, and the other observers still get the record. */
  constructor(private readonly onError: (error: unknown, record: RequestRecord) => void) {}

  observe(observer: (record: RequestRecord) => void): void {
    this.observers.push(observer);
  }

  emit(record: RequestRecord): void {
    for (const observer of this.observers) {
      try {
        observer(record);
      } catch (error) {
        this.onError(error, record);
      }
    }
  }
}
