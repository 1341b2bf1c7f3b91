import { GatewayError, type Usage } from '@sluice/core';
import type { Route, Target } from '@sluice/routing';
import { withOutput, type Output } from './usage-estimator';

/** A model by the name that the client knows, with the one target that serves it in a session. */
export interface PinnedModel {
  readonly name: string;
  readonly route: Route;
  readonly target: Target;
}

export interface TurnOutcome {
  readonly usage: Usage;
  readonly error: GatewayError | undefined;
}

/** One thing that the provider bills in a session: a response, or the transcription of the user's speech. */
export class Turn {
  readonly output: Output = { textTokens: 0, audioMs: 0 };
  readonly ended: Promise<TurnOutcome>;
  /** The provider's id of the response, or of the item that is transcribed. Absent until the provider has begun. */
  id: string | undefined = undefined;
  /** The id of the client's `response.create` event, by which the provider refuses it. */
  eventId: string | null = null;
  isAdmitted = false;
  /** Resolves when the turn is in the journal. */
  settled: Promise<void> = Promise.resolve();
  heardAt: number = performance.now();
  firstOutputAt: number | undefined = undefined;
  private resolve!: (outcome: TurnOutcome) => void;

  constructor(
    readonly kind: 'response' | 'transcription',
    readonly model: PinnedModel,
    /** The usage that is expected before any output arrives. */
    readonly expected: Usage,
    /** The output tokens to reserve. */
    readonly outputCap: number,
  ) {
    this.ended = new Promise((resolve) => (this.resolve = resolve));
  }

  get estimate(): Usage {
    return withOutput(this.expected, this.output);
  }

  /** Only the first end counts. With no `usage`, the turn is billed by its estimate. */
  end(usage: Usage | undefined, error?: GatewayError): void {
    this.resolve({ usage: usage ?? this.estimate, error });
  }
}
