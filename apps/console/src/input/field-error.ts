/** An error that belongs to the form's field with this label. */
export class FieldError extends Error {
  constructor(
    readonly label: string,
    readonly problem: string,
    /** The text that was refused, which tells apart several fields with one label. */
    readonly value?: string,
  ) {
    super(`${label}: ${problem}`);
  }
}
