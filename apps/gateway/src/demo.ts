/** Starts the fake provider inside this process, on a port of its own, and returns its base URL. */
export async function startDemo(): Promise<string> {
  const { FakeProvider } = await import('../../fake-provider/src/index.js');
  return `${await new FakeProvider().listen(0)}/v1`;
}
