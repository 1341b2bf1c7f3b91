import { readDefinition } from '../definition';
import { Provider } from '../provider';
import { KEY, startTarget } from '../target';

/** Runs one target in front of a fake provider until it is interrupted, so that k6 can be run against it by hand. */
export async function start(reference: string, port: number): Promise<number> {
  const definition = readDefinition(reference);
  const provider = await Provider.start(undefined, { tls: definition.provider_tls === 'true' });
  const target = await startTarget(definition, { upstream: provider.upstream, cores: undefined, port });
  console.log(
    `${definition.title} is listening on ${target.baseUrl} with the key ${KEY} and is not isolated. Ctrl-C stops it.`,
  );
  await target.child.exited;
  return 1;
}
