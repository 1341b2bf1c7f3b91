/** Creates an error that has only a `code`, since clients are shown the code of a network error and never its message. */
export function codedError(code: string): Error {
  return Object.assign(new Error(code), { code });
}
