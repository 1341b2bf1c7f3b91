/** A body that is too large to hold, and is read as it is sent. */
export interface StreamedBody {
  readonly contentType: string;
  /** Absent while it is still arriving. */
  readonly length: number | undefined;
  pieces(): AsyncIterable<Buffer>;
}
