import { Injectable } from '@nestjs/common';
import { AccountDirectory, NamedAccountEditor, type AccountTransaction, type NamedAccount } from '@sluice/accounts';
import { TAG_NAME } from '@sluice/config';
import { isoTime, notFound } from '@sluice/core';
import type { Settings } from '../../accounts/facts';
import type { Fields } from '../../accounts/fields';
import { budgetTableOf } from '../budget-columns';
import { settingsAfter, spendInput, withBudgetRow } from '../policy-input';
import { refuse, required, withoutKeys, type Actor } from '../request-input';
import { Transactions, setSpend } from '../transactions';
import { Views } from '../views';

export type TagView = Record<string, unknown> & { readonly name: string };

@Injectable()
export class Tags {
  constructor(
    private readonly editor: NamedAccountEditor,
    private readonly directory: AccountDirectory,
    private readonly transactions: Transactions,
    private readonly views: Views,
  ) {}

  async save(actor: Actor, fields: Fields, mode: 'create' | 'update'): Promise<TagView> {
    const [name, spend] = [required(fields, 'name'), fields.dollars('spend')];
    if (!TAG_NAME.test(name)) refuse('name', 'must have up to 64 characters, with no comma and no space at either end');
    fields.refuseAny(['models', 'model_info']);
    fields.ignore('litellm_budget_table');
    const facts = { description: fields.text('description'), budget_id: fields.text('budget_id') };
    const save = async (change: AccountTransaction): Promise<void> => {
      const before = JSON.parse((await change.named.find('tag', name))?.settings ?? '{}') as Settings;
      const input = await withBudgetRow(change, before, spendInput(fields, before, facts));
      await this.editor.save(change, 'tag', name, input, mode);
      await setSpend(change, actor, { kind: 'tag', id: name, settings: settingsAfter(before, input) }, spend);
    };
    await this.transactions.run(actor, save, spend);
    return (await this.list([name]))[0] as TagView;
  }

  async delete(actor: Actor, name: string): Promise<void> {
    await this.transactions.run(actor, (change) => this.editor.delete(change, 'tag', name));
  }

  /** Describes these tags, or all that have settings. */
  async list(names?: readonly string[]): Promise<TagView[]> {
    await this.directory.sync();
    const { named } = this.directory;
    const find = (name: string): NamedAccount => {
      const tag = named.find('tag', name);
      if (tag === undefined) throw notFound('tag', withoutKeys(name));
      return tag;
    };
    const tags = (names?.map(find) ?? named.list('tag')).map(
      ({ account, settings, row }): { id: string; settings: Settings; time: string } => ({
        id: account.id,
        settings,
        // LiteLLM's type requires these times, and a tag in the config has none.
        time: isoTime(row?.created_at) ?? '',
      }),
    );
    const spends = await this.views.spends('tag', tags);
    return tags.map(({ id, settings, time }, i) => ({
      name: id,
      description: settings.litellm?.description ?? null,
      ...{ models: [], model_info: {}, created_at: time, updated_at: time, created_by: null },
      ...spends[i],
      ...budgetTableOf(settings),
    }));
  }
}
