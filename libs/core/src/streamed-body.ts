/** A body that is too large to buffer, and is read as it is sent. */
export interface StreamedBody {
  readonly contentType: string;
  /** The size in bytes. Absent while the body is still arriving. */
  readonly length: number | undefined;
  pieces(): AsyncIterable<Buffer>;
}
