/** What has become of one destination's spans. */
export interface SpanCounts {
  /** A span is `dropped` if the queue is full, and `failed` if the destination did not accept it. */
  readonly spans: { sent: number; failed: number; dropped: number };
  /** The spans that were queued without their content, because too much content was waiting. */
  contentDropped: number;
}
