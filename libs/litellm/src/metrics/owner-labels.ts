import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { dropSeries } from '@sluice/metrics';
import { distinctUntilChanged, map, skip } from 'rxjs';

/** The label that replaces a name which may be a person's, when the metrics page needs no token. */
const HIDDEN = 'hidden';

/**
 * Matches the key ids that the gateway chooses. Any other id is the name of a key in the config or of a console user.
 */
const ANONYMOUS_ID = /^(?:master|key_[\da-z]{20})$/;

/**
 * Chooses the labels for keys and teams. A name may be a person's, so such names are shown only if a metrics token is
 * set.
 */
@Injectable()
export class OwnerLabels {
  constructor(private readonly config: ConfigStore) {
    // Series that were recorded while a metrics token was set contain names, so drop them when that changes.
    config.snapshots
      .pipe(
        map(({ settings }) => settings.metricsToken === undefined),
        distinctUntilChanged(),
        skip(1),
      )
      .subscribe(() => dropSeries((labels) => 'team_alias' in labels));
  }

  /** Returns true if metrics need no token, and the team's name looks like a person's. */
  hidesTeam(name: string): boolean {
    return this.isOpen && (name.startsWith('user.') || name.includes('@'));
  }

  team(name: string): string {
    return this.hidesTeam(name) ? HIDDEN : name;
  }

  /**
   * Returns a key's label. A person's key cannot be told from an application's, so without a metrics token a stored key
   * is labelled with its random id.
   */
  key(id: string, name: string): string {
    if (!this.isOpen) return name;
    return ANONYMOUS_ID.test(id) ? id : HIDDEN;
  }

  private get isOpen(): boolean {
    return this.config.current.settings.metricsToken === undefined;
  }
}
