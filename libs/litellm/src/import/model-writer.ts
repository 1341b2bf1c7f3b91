import type { LoadedConfiguration } from '@sluice/catalog';
import { ConfigError } from '@sluice/config';
import { GatewayError } from '@sluice/core';
import { OfflineEditor, type CatalogDraft } from '@sluice/stored-catalog';
import { recordOf, slotsOf } from '../stored-models/records';
import { StoredDeployments } from '../stored-models/stored-deployments';
import { Translator } from '../stored-models/translator';
import type { Outcome, Report } from './report';
import { ACTOR, type Target } from './target';
import type { WantedModel } from './wanted-models';

/** Writes LiteLLM's stored deployments as one version of the stored catalog. */
export class ModelWriter {
  /** The ids that an earlier import brought, including those that have been deleted since. */
  private importedIds: ReadonlySet<string> = new Set();

  constructor(
    private readonly loaded: LoadedConfiguration,
    private readonly source: string,
    private readonly report: Report,
  ) {}

  async write(models: readonly WantedModel[], target: Target): Promise<void> {
    const editor = new OfflineEditor(this.loaded);
    await target.batch(async ({ reader, change }) => {
      const past = (await editor.pastAnnotations(reader)).flatMap((annotations) => recordOf(annotations).deployments);
      this.importedIds = new Set(past.flatMap(({ id, imported }) => (imported === undefined ? [] : id)));
      if (models.length === 0 && this.importedIds.size === 0) return;
      try {
        await editor.change(reader, change, { actor: ACTOR, action: 'import' }, (draft) => this.edit(models, draft));
      } catch (error) {
        if (!(error instanceof GatewayError) || error.status >= 500) throw error;
        throw new ConfigError([`LiteLLM's models cannot be stored. ${error.message} Nothing was imported.`]);
      }
    });
  }

  private edit(models: readonly WantedModel[], draft: CatalogDraft): void {
    const { report } = this;
    const deployments = new StoredDeployments(draft, new Translator(this.loaded));
    const skipped = models.flatMap((model) => {
      const before = [...draft.entries];
      try {
        if (model.problem !== undefined) return { ...model.spec, problem: model.problem };
        report.countModel(this.copy(model, deployments));
        return [];
      } catch (error) {
        if (!(error instanceof GatewayError)) throw error;
        draft.entries.clear();
        for (const [key, entry] of before) draft.entries.set(key, entry);
        return { ...model.spec, problem: error.message };
      }
    });
    const served = deployments.groups.lookup();
    for (const { id, name, problem } of skipped) {
      const other = served.exact(name) === undefined ? served.find(name)?.name : undefined;
      const earlier = deployments.find(id) === undefined ? '' : ' Its earlier import is still served.';
      const instead = other === undefined ? '' : ` Its requests go to "${other}", without its restrictions.`;
      report.add('Not imported', `${labelOf(name, id)}: ${problem}${earlier}${instead}`);
      report.countModel('skipped');
    }
    const wanted = new Set(models.map(({ spec }) => spec.id));
    for (const model of draft.list('model'))
      for (const { id, record } of slotsOf(model))
        if (record?.imported?.source === this.source && !wanted.has(id))
          report.add('Kept as in Sluice', `${labelOf(model.name, id)}: deleted in LiteLLM`);
    for (const name of deployments.finish()) report.add('Notes', `provider "${name}": no model uses it any more`);
  }

  private copy({ spec, created, imported }: WantedModel, deployments: StoredDeployments): Outcome {
    const label = labelOf(spec.name, spec.id);
    const keep = (reason: string): Outcome => (
      this.report.add('Kept as in Sluice', `${label}: ${reason}`),
      'unchanged'
    );
    const found = deployments.find(spec.id);
    const last = found?.slot.record?.imported;
    if (found === undefined && this.importedIds.has(spec.id)) return keep('deleted in Sluice');
    if (last?.row === imported.row) return 'unchanged';
    if (found !== undefined && (last === undefined || last.isEdited)) return keep('changed on both sides');
    const { warnings } =
      found === undefined
        ? deployments.add(spec, { created, imported })
        : deployments.replace(found, spec, { created, imported }, last?.connection === imported.connection);
    for (const warning of warnings) this.report.add('Notes', `${label}: ${warning}`);
    return found === undefined ? 'new' : 'changed';
  }
}

function labelOf(name: string, id: string): string {
  return `model "${name}" (${id})`;
}
