import type { ModelRules } from './model-rules';

/** The kinds of change that the gateway makes to a request after a provider has refused it. */
export type RepairKind =
  | 'token_cap_field'
  | 'max_output_tokens'
  | 'sampling'
  | 'optional_field'
  | 'effort'
  | 'reasoning'
  | 'forced_tool'
  | 'output_schema'
  | 'stop_sequences'
  | 'beta'
  | 'call_ids'
  | 'system_turns'
  | 'context_window'
  | 'signature';

/** The properties of a request on which a provider's refusal can depend without saying so. */
export interface RequestTraits {
  /** The provider's API that the request is sent to. */
  readonly api: string;
  readonly reasoning: 'default' | 'on' | 'off';
  /** The effort level that the client named, or an empty string. */
  readonly effort: string;
  /** `extended` means that a beta raises the model's output limit. */
  readonly tokenCap: 'none' | 'given' | 'extended';
  readonly tenant: string;
}

/** A change to a target's rules that should make it accept a request that it refused. */
export interface Repair {
  readonly kind: RepairKind;
  /** The refused field, as `x-sluice-dropped` names it. */
  readonly field: string;
  /** `droppedFields` and `droppedBetas` add to the target's lists. Every other rule replaces the target's. */
  readonly rules: Partial<ModelRules>;
  /** The traits that a later request must share for the repair to apply to it, besides `api`. */
  readonly dependsOn?: readonly (keyof RequestTraits)[];
  /** True if the refusal says nothing reliable about the target, so that the repair is never remembered. */
  readonly isOneOff?: boolean;
}
