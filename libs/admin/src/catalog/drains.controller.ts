import { Body, Controller, Delete, Get, Post, Query, UsePipes } from '@nestjs/common';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { Catalog, type Drain } from '@sluice/catalog';
import { suggest } from '@sluice/config';
import { ModelPattern, invalidRequest, isoTime } from '@sluice/core';
import { Router } from '@sluice/routing';
import { CatalogEditor, StoredCatalog, drainName } from '@sluice/stored-catalog';
import { InputPipe } from '../input/input.pipe';
import { DrainTarget, NewDrain, type DrainList, type DrainView } from './drain.dto';

@Controller('admin/v1/drains')
@UsePipes(InputPipe)
export class DrainsController {
  constructor(
    private readonly catalog: Catalog,
    private readonly stored: StoredCatalog,
    private readonly editor: CatalogEditor,
    private readonly router: Router,
  ) {}

  /** List the drained targets */
  @Get()
  @Access('admin')
  async list(): Promise<DrainList> {
    await this.stored.refresh();
    return {
      data: this.stored.list('drain').map(({ fields }) => ({ model: null, reason: null, ...fields }) as DrainView),
      models_without_targets: this.catalog.current.models.flatMap(({ name, targets }) =>
        targets.every((target) => this.router.isDrained(target)) ? name : [],
      ),
    };
  }

  /** Stop sending new requests to a target, or to all of a provider's targets */
  @Post()
  @Access('admin')
  async create(@CurrentPrincipal() { keyId }: Principal, @Body() body: NewDrain): Promise<DrainList> {
    await this.stored.refresh();
    const drain = toDrain(body);
    this.checkMatches(drain);
    await this.editor.change(keyId, { action: 'drain.create' }, (draft, { time }) => {
      if (draft.find('drain', drainName(drain)) === undefined)
        draft.create('drain', drainName(drain), { ...drain, reason: body.reason, created_at: isoTime(time) });
    });
    return this.list();
  }

  /** Put a drained target back into rotation */
  @Delete()
  @Access('admin')
  async delete(@CurrentPrincipal() { keyId }: Principal, @Query() query: DrainTarget): Promise<DrainList> {
    await this.editor.change(keyId, { action: 'drain.delete' }, (draft) =>
      draft.delete('drain', drainName(toDrain(query))),
    );
    return this.list();
  }

  /** Throws a 400 unless the drain matches a target. A misspelt drain would look like a success, and stop nothing. */
  private checkMatches({ provider, model }: Drain): void {
    const { providers, models } = this.catalog.current;
    const names = providers.map(({ name }) => name);
    if (!names.includes(provider))
      throw invalidRequest(
        'invalid_value',
        `There is no provider "${provider}". ${suggest(provider, names)}`,
        'provider',
      );
    const targets = models.flatMap(({ targets }) => targets.filter((target) => target.provider.name === provider));
    const known = [...new Set(targets.map((target) => target.model))];
    const covers = (pattern: string): boolean =>
      model === undefined ||
      pattern === model ||
      (!model.includes('*') && new ModelPattern(pattern).match(model) !== undefined);
    if (model !== undefined && !known.some(covers))
      throw invalidRequest(
        'invalid_value',
        `No target at "${provider}" has the model "${model}". ${suggest(model, known)}`,
        'model',
      );
  }
}

function toDrain({ provider, model }: DrainTarget): Drain {
  return { provider: provider.trim(), model: model?.trim() };
}
