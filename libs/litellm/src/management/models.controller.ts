import { randomUUID } from 'node:crypto';
import { Controller, HttpCode, Param, Patch, Post } from '@nestjs/common';
import { Access } from '@sluice/auth';
import { Configuration } from '@sluice/catalog';
import { MAX_JSON_DEPTH, survivesJson } from '@sluice/config';
import { invalidRequest } from '@sluice/core';
import { objectOf } from '@sluice/dialects';
import { CatalogEditor } from '@sluice/stored-catalog';
import { Fields } from '../accounts/fields';
import { described } from '../stored-models/records';
import { StoredDeployments, type Saved } from '../stored-models/stored-deployments';
import { Translator, ownInfo, withoutNulls, type Spec } from '../stored-models/translator';
import { CurrentActor, RequestFields, refuse, required, type Actor } from './request-input';

const MAX_BYTES = 64 * 1024;

/** LiteLLM's routes for the deployments in its database, on Sluice's stored catalog. */
@Controller('model')
export class ModelsController {
  constructor(
    private readonly editor: CatalogEditor,
    private readonly configuration: Configuration,
  ) {}

  @Post('new')
  @Access('admin')
  @HttpCode(200)
  create(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    const { id = randomUUID(), name = refuse('model_name', 'is required'), params, info } = readSpec(body);
    const created = { at: new Date().toISOString(), by: actor.principal.keyId };
    return this.save(actor, 'new', id, (deployments) => deployments.add({ id, name, params, info }, { created }));
  }

  @Post('update')
  @Access('admin')
  @HttpCode(200)
  update(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    // LiteLLM's own client sends the id at the top level.
    const given = body.text('id');
    const patch = readSpec(body);
    return this.merge(actor, given ?? patch.id ?? refuse('model_info.id', 'is required'), patch);
  }

  @Patch(':id/update')
  @Access('admin')
  patch(@CurrentActor() actor: Actor, @Param('id') id: string, @RequestFields() body: Fields): Promise<object> {
    return this.merge(actor, id, readSpec(body));
  }

  @Post('delete')
  @Access('admin')
  @HttpCode(200)
  async delete(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    const id = required(body, 'id');
    body.refuseUnread();
    await this.change(actor, 'delete', (deployments) => deployments.delete(deployments.get(id)));
    return { message: `Model: ${id} deleted successfully` };
  }

  private merge(actor: Actor, id: string, patch: Partial<Spec>): Promise<object> {
    if ((patch.id ?? id) !== id) refuse('model_info.id', 'cannot be changed');
    return this.save(actor, 'update', id, (deployments) => deployments.update(deployments.get(id), patch));
  }

  /** Returns the deployment in the shape of LiteLLM's row, without its connection settings. */
  private async save(actor: Actor, verb: string, id: string, edit: (all: StoredDeployments) => Saved): Promise<object> {
    let row = {};
    await this.change(actor, verb, (deployments) => {
      const { lost, warnings } = edit(deployments);
      if (lost.length > 0) throw invalidRequest('invalid_value', `Nothing was stored. ${lost.join(' ')}`);
      const { model, slot } = deployments.get(id);
      const { params, info } = described(model.name, slot);
      row = {
        model_id: id,
        model_name: model.name,
        litellm_params: params,
        model_info: { ...objectOf(info), id, db_model: true },
        created_at: slot.record?.created.at,
        created_by: slot.record?.created.by,
        updated_at: new Date().toISOString(),
        updated_by: actor.principal.keyId,
        warnings,
      };
    });
    return row;
  }

  private async change(actor: Actor, verb: string, edit: (deployments: StoredDeployments) => void): Promise<void> {
    await this.editor.change(actor.principal.keyId, { action: `/model/${verb}` }, (draft, transaction) => {
      transaction.onBehalfOf = actor.changedBy;
      const deployments = new StoredDeployments(draft, new Translator(this.configuration.current));
      edit(deployments);
      for (const name of deployments.finish()) draft.delete('provider', name);
    });
  }
}

function readSpec(body: Fields): Partial<Spec> & Pick<Spec, 'params' | 'info'> {
  const [params, info] = ['litellm_params', 'model_info'].map((name) => {
    const given = body.record(name) ?? {};
    if (!survivesJson(given, MAX_JSON_DEPTH) || Buffer.byteLength(JSON.stringify(given)) > MAX_BYTES)
      refuse(name, `must have at most 64KiB and ${MAX_JSON_DEPTH} levels, and no number beyond 2^53`);
    return withoutNulls(given);
  }) as [Spec['params'], Spec['info']];
  const id = body.within('model_info', { id: typeof info.id === 'number' ? `${info.id}` : info.id }).text('id');
  const name = body.text('model_name')?.trim();
  body.refuseUnread();
  return { id: id ?? undefined, name, params, info: ownInfo(info) };
}
