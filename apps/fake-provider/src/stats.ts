/** The server's request and token counts, against which a test run is reconciled. */
export class Stats {
  /** The number of model requests, whatever their outcome. This number equals the sum of the next five counts. */
  requests = 0;
  open = 0;
  completed = 0;
  /** The number of requests that were rejected as invalid or unauthorized. */
  refused = 0;
  /** The number of requests that failed because their script asked for a fault. */
  faulted = 0;
  /** The number of requests whose client disconnected before the response ended. */
  abandoned = 0;
  /** The input tokens of completed requests. `output_tokens` also counts completed requests only. */
  input_tokens = 0;
  output_tokens = 0;
  /** The number of MCP tools that were run. These are not model requests. */
  tool_calls = 0;
}
