import type { ProviderTestView, ProviderView } from '@sluice/admin';
import { InvalidArgumentError, type Command } from 'commander';
import { addEntryCommands, readFields, withFieldFlags } from './entry-commands';
import type { EntryFlags } from './entry-fields';
import { printable } from './print';
import { remote } from './remote';

export function addProviderCommands(providers: Command): void {
  addEntryCommands<ProviderView>(providers, {
    noun: 'provider',
    route: 'providers',
    withFlags,
    columns: ({ type, base_url, models, drained }) => ({ type, base_url, models, drained }),
  });
  remote(
    withFieldFlags(withFlags(providers.command('test [name]')))
      .description('try a provider, or the one that the flags describe, and list its models; nothing is saved')
      .option('--model <name>', "also send a tiny request to this model, by the provider's name for it"),
    async (client, { model, ...flags }: EntryFlags, name) => {
      const definition = Object.keys(flags).length === 0 ? undefined : await readFields(flags);
      const result = await client.json<ProviderTestView>('POST', 'provider-tests', {}, { name, definition, model });
      if (!result.ok) throw new InvalidArgumentError(printable(result.error ?? ''));
      return result;
    },
    ({ models, duration_ms }) =>
      [`The provider responded in ${duration_ms} ms.`, ...(models ?? []).map(printable)].join('\n'),
  );
}

function withFlags(command: Command): Command {
  return command
    .option('--type <type>', 'such as openai, anthropic or openai-compatible')
    .option('--base-url <url>', "the provider's URL, if the type has no default")
    .option('--api-key-file <path>', 'a file that holds the API key, or - for standard input');
}
