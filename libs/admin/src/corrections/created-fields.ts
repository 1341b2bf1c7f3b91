/** Returns the `changes` of an audit entry for something that was created with these fields. */
export function createdFields(fields: Readonly<Record<string, unknown>>): object {
  const given = Object.entries(fields).filter(([, value]) => value != null);
  return Object.fromEntries(given.map(([name, to]) => [name, { from: null, to }]));
}
