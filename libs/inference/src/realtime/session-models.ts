import type { Principal } from '@sluice/auth';
import { forbidden, invalidRequest } from '@sluice/core';
import { textOf, type JsonObject } from '@sluice/dialects';
import { transcriptionsOf } from './events';
import type { SessionPolicy } from './session-policy';
import type { PinnedModel } from './turn';

const MAX_TRANSCRIBERS = 16;

/** Keeps a session to its own model, and to transcription models that its key may use. */
export class SessionModels {
  /** The model that the provider says it transcribes with, if any. */
  transcriber: PinnedModel | undefined = undefined;
  private requested: PinnedModel | undefined = undefined;
  /** Every model that was asked for, by the provider's name, since several updates may await their confirmations. */
  private readonly known = new Map<string, PinnedModel>();

  constructor(
    readonly own: PinnedModel,
    private readonly policy: SessionPolicy,
  ) {}

  /** The model to bill for a transcription that nothing announced. */
  get lastTranscriber(): PinnedModel {
    return this.transcriber ?? this.requested ?? this.policy.unconfigured(this.own, 'unknown');
  }

  /** Checks the models that the settings of a session or a response name, and replaces each name with the provider's. */
  resolve(principal: Principal, settings: JsonObject): void {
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
      const found = this.policy.transcriber(principal, this.own, textOf(asked));
      const { model } = found.target;
      if (this.known.size >= MAX_TRANSCRIBERS && !this.known.has(model))
        throw invalidRequest('too_many_models', `A session may name at most ${MAX_TRANSCRIBERS} transcription models.`);
      this.known.set(model, (this.requested = found));
      Object.assign(transcription, { model });
    }
  }

  /** Takes note of the settings that the provider reports. */
  confirm(session: JsonObject): void {
    const model = textOf(transcriptionsOf(session).find(namesModel)?.model);
    this.transcriber = model === '' ? undefined : (this.known.get(model) ?? this.policy.unconfigured(this.own, model));
  }
}

function namesModel({ model }: JsonObject): boolean {
  return model !== undefined && model !== null;
}
