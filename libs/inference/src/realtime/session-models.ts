import type { Principal } from '@sluice/auth';
import { forbidden } from '@sluice/core';
import { textOf, type JsonObject } from '@sluice/dialects';
import { transcriptionsOf } from './events';
import type { SessionPolicy } from './session-policy';
import type { PinnedModel } from './turn';

/** Keeps a session to its own model, and to transcription models that its key may use. */
export class SessionModels {
  /** The model that the provider says it transcribes with, if any. */
  transcriber: PinnedModel | undefined = undefined;
  private requested: PinnedModel | undefined = undefined;

  constructor(
    readonly own: PinnedModel,
    private readonly policy: SessionPolicy,
  ) {}

  /** The model to bill for a transcription that nothing announced. */
  get lastTranscriber(): PinnedModel {
    return this.transcriber ?? this.requested ?? this.policy.unconfigured(this.own, 'unknown');
  }

  /**
   * Checks the models that the settings of a session or a response name, and replaces each name with the provider's.
   * Returns true if the settings name any.
   */
  resolve(principal: Principal, settings: JsonObject): boolean {
    const { name, target } = this.own;
    const transcriptions = transcriptionsOf(settings).filter(namesModel);
    if (namesModel(settings)) {
      if (settings.model !== name && settings.model !== target.model)
        throw forbidden('model_not_allowed', `This session is for the model "${name}". Open a new one for another.`);
      Object.assign(settings, { model: target.model });
    }
    for (const transcription of transcriptions) {
      // A client may send back the settings that the provider reported, which have the provider's name for the model.
      const isCurrent = this.transcriber !== undefined && transcription.model === this.transcriber.target.model;
      const asked = isCurrent ? this.transcriber?.name : transcription.model;
      this.requested = this.policy.transcriber(principal, this.own, textOf(asked));
      Object.assign(transcription, { model: this.requested.target.model });
    }
    return namesModel(settings) || transcriptions.length > 0;
  }

  /** Takes note of the settings that the provider reports. */
  confirm(session: JsonObject): void {
    const model = textOf(transcriptionsOf(session).find(namesModel)?.model);
    const known = [this.requested, this.transcriber].find((pinned) => pinned?.target.model === model);
    this.transcriber = model === '' ? undefined : (known ?? this.policy.unconfigured(this.own, model));
  }
}

function namesModel({ model }: JsonObject): boolean {
  return model !== undefined && model !== null;
}
