import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { dropSeries } from '@sluice/metrics';
import { distinctUntilChanged, map, skip } from 'rxjs';
import { isUserTeam } from '../accounts/names';

/** The label in place of a name that may be a person's, on a metrics page that anyone can read. */
const HIDDEN = 'hidden';

/** The ids that the gateway chooses. The others are names: those of keys in the config, and of people in the console. */
const ANONYMOUS_ID = /^(?:master|key_[\da-z]{20})$/;

/** Chooses the labels that name a key or a team. Names can be people's, so they need a metrics token to be shown. */
@Injectable()
export class OwnerLabels {
  constructor(private readonly config: ConfigStore) {
    // Series that were recorded behind a token must not outlive it.
    config.snapshots
      .pipe(
        map(({ settings }) => settings.metricsToken === undefined),
        distinctUntilChanged(),
        skip(1),
      )
      .subscribe(() => dropSeries((labels) => 'team_alias' in labels));
  }

  /** True if the page is open and the team is a LiteLLM user's, or is named by an address. */
  hidesTeam(name: string): boolean {
    return this.isOpen && (isUserTeam(name) || name.includes('@'));
  }

  team(name: string): string {
    return this.hidesTeam(name) ? HIDDEN : name;
  }

  /** Nothing tells a person's key from an application's, so an open page shows the random id of each stored key. */
  key(id: string, name: string): string {
    if (!this.isOpen) return name;
    return ANONYMOUS_ID.test(id) ? id : HIDDEN;
  }

  private get isOpen(): boolean {
    return this.config.current.settings.metricsToken === undefined;
  }
}
