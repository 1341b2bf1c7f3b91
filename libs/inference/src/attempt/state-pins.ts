import { Injectable } from '@nestjs/common';
import { GatewayError } from '@sluice/core';
import type { ProviderState } from '@sluice/dialects';
import { ConversationMemory, type Issuer } from '@sluice/memory';
import { destinationOf } from '@sluice/providers';
import { Router, rendezvous, type Route, type Target } from '@sluice/routing';
import type { Call } from '../call/call';

/** Ties a request that refers to state stored at one provider to that provider, among those that speak the state's dialect. */
export class Pin {
  constructor(
    private readonly state: ProviderState,
    /** The provider that has the state. Absent if that is not known. */
    readonly issuer: Issuer | undefined,
  ) {}

  /** Returns true if the target speaks the state's dialect, and is not known to be at the provider that issued it. */
  isForeignTo(target: Target): boolean {
    return canHold(target, this.state) && target.config.provider.name !== this.issuer?.provider;
  }

  /**
   * Throws if the pin rules out this target. Reasoning alone rules out none, because it can be left out. For a target
   * of another dialect, translation decides whether the state can be omitted.
   */
  check(target: Target): void {
    const { param, dispensable, isCompacted } = this.state;
    if (!this.isForeignTo(target) || (dispensable && !isCompacted)) return;
    const [what, remedy] = dispensable
      ? ['holds a compacted conversation', 'without it']
      : ['refers to something', 'in "input" instead'];
    const which =
      this.issuer === undefined
        ? 'that this gateway does not remember, and it cannot tell which provider issued it'
        : `that the provider "${this.issuer.provider}" issued, and this model has no target at that provider`;
    const message = `"${param}" ${what} ${which}. Send the whole conversation ${remedy}.`;
    throw new GatewayError({ kind: 'unsuited', status: 400, code: 'unknown_provider_state', message, param });
  }
}

/** Finds the provider that holds what a request refers to. */
@Injectable()
export class StatePins {
  constructor(
    private readonly router: Router,
    private readonly memory: ConversationMemory,
  ) {}

  async find(state: ProviderState, route: Route, call: Call): Promise<Pin> {
    const known = await this.memory.findIssuer(call.principal.ownerId, state.keys);
    const { pinnedProvider: provider } = call.routing;
    const registered = provider === undefined ? undefined : { provider, target: '' };
    return new Pin(state, known ?? registered ?? this.guess(state, route, call));
  }

  /** Guesses the issuer of state that another replica or an earlier process saw. A wrong guess gets the provider's error. */
  private guess(state: ProviderState, route: Route, { routing }: Call): Issuer | undefined {
    const nearest = this.router.chain(route).find(({ targets }) => targets.some((target) => canHold(target, state)));
    const targets = nearest?.targets.filter((target) => canHold(target, state)) ?? [];
    const [first] = targets;
    if (first === undefined) return undefined;
    if (targets.every(({ config }) => config.provider === first.config.provider)) return toIssuer(first);
    const { key } = routing.affinity;
    if (!state.dispensable || key === undefined) return undefined;
    return toIssuer(nearest?.config.strategy === 'ordered' ? first : rendezvous(targets, key));
  }
}

export function toIssuer({ id, config }: Target): Issuer {
  return { provider: config.provider.name, target: id };
}

function canHold(target: Target, { dialect }: ProviderState): boolean {
  return destinationOf(target).dialects.includes(dialect);
}
