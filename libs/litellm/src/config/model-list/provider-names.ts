import { isIP } from 'node:net';
import type { LitellmFile } from '../input/read-file';
import { textOf } from '../input/values';
import type { Deployment } from './deployment';

/** Matches the first labels of a host that do not tell one server from another. */
const GENERIC_LABEL = /^(?:api|www|localhost|)$/;

/** Returns a name such as `openai` or `azure-eastus`, from the vendor and the host or the region. */
export function readableName({ prefix, connection }: Deployment, isTaken: (name: string) => boolean): string {
  const vendor =
    prefix === 'azure_ai' ? prefix : prefix.replace(/^hosted_|^text-completion-|_(?:ai|chat|ai_beta)$/g, '');
  const stem = vendor.replaceAll('_', '-');
  const { base_url: base, region } = connection.fields;
  const host = URL.parse(textOf(base) ?? '')?.hostname.replace(/^\[|\]$/g, '') ?? '';
  const label = isIP(host) ? undefined : host.split('.').find((part) => !GENERIC_LABEL.test(part));
  const words = (textOf(region) ?? label ?? '').split(/[^a-z\d]+/);
  const name = [stem, ...words.filter((word) => word !== '' && !stem.split('-').includes(word))].join('-').slice(0, 56);
  let free = name;
  for (let n = 2; isTaken(free); n++) free = `${name}-${n}`;
  return free;
}

/** Renames the providers for a converted file. A file that is served keeps its digests, which are in the ledger. */
export function withReadableNames(deployments: readonly Deployment[], { notices }: LitellmFile): Deployment[] {
  const plain = deployments.map(({ connection }) => connection.name).filter((name) => !/-[\da-f]{6}$/.test(name));
  const names = new Map(plain.map((name) => [name, name]));
  return deployments.map((deployment) => {
    const { name: old, fields } = deployment.connection;
    const name = names.get(old) ?? readableName(deployment, (other) => [...names.values()].includes(other));
    names.set(old, name);
    if (name !== old)
      notices.add(
        `${old} (now ${name})`,
        'renamed. If Sluice has served this file, its reports, budgets, files and batches use the old name, which --keep-provider-names keeps',
      );
    return { ...deployment, connection: { name, fields } };
  });
}
