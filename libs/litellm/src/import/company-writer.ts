import {
  CustomerRepository,
  MAX_NAMED_ACCOUNTS,
  NamedAccountRepository,
  type NamedAccountRow,
  type QueryRunner,
} from '@sluice/accounts';
import { TAG_NAME, type OrganizationSettings, type Snapshot } from '@sluice/config';
import { ORGANIZATION, SHARED_SCOPE, accountOf, customerCode, customerId } from '@sluice/core';
import { shareCustomerSpend } from '@sluice/ledger';
import { applyCustomerDefault } from '../budgets/budget-users';
import { BudgetRepository } from '../budgets/budget.repository';
import { readLitellmSection } from '../deployments/section';
import type { AccountConverter } from './account-converter';
import type { Row } from './litellm.repository';
import type { Batch, Outcomes } from './outcomes';
import { textOf } from './source';
import { wantedWithoutKeys, type AnySettings } from './wanted';

/** Writes one reusable budget, customer or tag, or the proxy-wide spend, and reports it. */
export class CompanyWriter {
  /** The stored budgets that this import has changed, whose users must be updated. */
  readonly changedBudgets: string[] = [];
  private readonly customerBudgetId: string | undefined;
  private readonly organization: OrganizationSettings;
  private readonly deletedTags: ReadonlySet<string>;
  private namedCount: number;

  /** `named` has the stored organization, tags and provider budgets, including deleted ones. */
  constructor(
    private readonly outcomes: Outcomes,
    private readonly converter: AccountConverter,
    private readonly snapshot: Snapshot,
    named: readonly NamedAccountRow[],
  ) {
    const isOrganization = ({ kind }: { kind: string }): boolean => kind === 'organization';
    this.customerBudgetId = readLitellmSection(snapshot).customerBudgetId;
    this.organization =
      snapshot.access.named.find(isOrganization)?.settings ?? settingsOf(named.find(isOrganization)) ?? {};
    this.deletedTags = new Set(
      named.flatMap(({ kind, name, deleted_at }) => (kind === 'tag' && deleted_at ? name : [])),
    );
    this.namedCount = named.filter(({ deleted_at }) => deleted_at === null).length;
  }

  async budget(source: Row, { reader, change }: Batch): Promise<void> {
    const id = source.budget_id as string;
    const account = this.converter.of({ ...source, budget_id: undefined }, 'team');
    const wanted = wantedWithoutKeys(`budget ${JSON.stringify(id)}`, source, account, {});
    const [row] = await new BudgetRepository(reader).findByIds([id]);
    const why = row?.deleted_at ? 'it has been deleted in Sluice' : wanted.reasons.join('; ');
    if (why) return this.outcomes.report.add('Not imported', `${wanted.label}: ${why}`, 'Budgets');
    const isDefault = id === this.customerBudgetId;
    if (isDefault && wanted.settings.budgets)
      this.outcomes.report.add('Notes', `${wanted.label}: model_max_budget does not apply to customers by default`);
    const { after, changes } = this.outcomes.resolve('Budgets', wanted, settingsOf(row));
    if (change === undefined) return;
    if (changes) {
      const created_at = row?.created_at ?? wanted.createdAt ?? change.time;
      await change.audit(id, null, { action: row ? 'budget.update' : 'budget.create', changes });
      await BudgetRepository.save(change.session, {
        id,
        settings: JSON.stringify(after),
        created_at,
        deleted_at: null,
      });
      if (row !== undefined) this.changedBudgets.push(id);
    }
    if (isDefault) await applyCustomerDefault(change, id);
  }

  /**
   * LiteLLM has a row for every id that a request ever named. This returns those that need a record: the customers with
   * a setting or with a record already, and those with spend if a default budget would count it.
   */
  async needingRecords(rows: readonly Row[], reader: QueryRunner): Promise<Row[]> {
    const codeOf = ({ user_id }: Row): string => customerCode(user_id as string);
    const stored = await new CustomerRepository(reader).findByCodes(rows.map(codeOf));
    const codes = new Set(stored.flatMap(({ code, team }) => (team === '' ? code : [])));
    const hasDefault = (this.customerBudgetId ?? this.organization.customer_budget) !== undefined;
    return rows.filter((row) => {
      const { user_id, spend, ...settings } = row;
      return Object.values(settings).some(Boolean) || (hasDefault && Number(spend) > 0) || codes.has(codeOf(row));
    });
  }

  async customer(source: Row, batch: Batch): Promise<void> {
    const [end_user, { change }] = [source.user_id as string, batch];
    const [code, account] = [customerCode(end_user), this.converter.referring(source, 'team')];
    const wanted = wantedWithoutKeys(
      `customer ${JSON.stringify(end_user)}`,
      source,
      account,
      {},
      { name: textOf(source.alias), shared: true },
    );
    const row = (await new CustomerRepository(batch.reader).findByCodes([code])).find(({ team }) => team === '');
    if (row?.deleted_at)
      return this.outcomes.report.add('Not imported', `${wanted.label}: it has been deleted in Sluice`, 'Customers');
    const before = settingsOf(row);
    const { after, changes } = this.outcomes.resolve('Customers', wanted, before);
    if (change !== undefined && changes) {
      const customer = { code, team: '', end_user, created_at: change.time, deleted_at: null, ...row };
      await change.saveCustomer(
        { ...customer, settings: JSON.stringify(after) },
        { action: row ? 'customer.update' : 'customer.create', changes },
      );
      if ('shared' in changes) await shareCustomerSpend(change.session, code);
    }
    await this.outcomes.carry('Customers', accountOf('customer', customerId(code, SHARED_SCOPE)), wanted, batch);
  }

  async tag(source: Row, batch: Batch): Promise<void> {
    const name = source.tag_name as string;
    // A tag's models are for routing by tag, and restrict nothing.
    const account = this.converter.referring({ ...source, models: undefined }, 'team');
    const wanted = wantedWithoutKeys(`tag ${JSON.stringify(name)}`, source, account, {
      description: textOf(source.description),
    });
    const row = await new NamedAccountRepository(batch.reader).find('tag', name);
    if (row === undefined && source.budget_id == null) return;
    const why = this.whyNotTag(name, row);
    if (why !== undefined) this.outcomes.report.add('Not imported', `${wanted.label}: ${why}`);
    else {
      const { after, changes } = this.outcomes.resolve('Tags', wanted, settingsOf(row));
      const tag = { kind: 'tag' as const, name, created_at: wanted.createdAt ?? Date.now(), deleted_at: null, ...row };
      if (changes)
        await batch.change?.saveNamed(
          { ...tag, settings: JSON.stringify(after) },
          { action: row ? 'tag.update' : 'tag.create', changes },
        );
      if (row === undefined) this.namedCount++;
    }
    if (TAG_NAME.test(name)) await this.outcomes.carry('Tags', accountOf('tag', name), wanted, batch);
  }

  /** The amount of the proxy-wide budget comes from the config, so only its spend is imported. */
  async proxy(source: Row, batch: Batch): Promise<void> {
    const account = this.converter.of(source, 'user');
    if (account.policy.budget && !this.organization.budget)
      this.outcomes.report.add('Not imported', 'The proxy-wide max_budget, which must be in the config');
    await this.outcomes.carry('Organization', ORGANIZATION, account, batch);
  }

  private whyNotTag(name: string, row: NamedAccountRow | undefined): string | undefined {
    if (!TAG_NAME.test(name)) return 'no request can carry it in Sluice';
    if (this.snapshot.access.named.some((other) => other.kind === 'tag' && other.name === name))
      return 'the config declares it, and its settings there apply';
    if (row !== undefined) return undefined;
    if (this.deletedTags.has(name)) return 'it has been deleted in Sluice';
    return this.namedCount < MAX_NAMED_ACCOUNTS ? undefined : `Sluice holds at most ${MAX_NAMED_ACCOUNTS} tags`;
  }
}

function settingsOf(row: { readonly settings: string } | undefined): AnySettings | undefined {
  return row && (JSON.parse(row.settings) as AnySettings);
}
