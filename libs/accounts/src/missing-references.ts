import { Injectable, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { Catalog } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { teamNameOf } from '@sluice/core';
import { Database } from '@sluice/storage';
import { debounceTime } from 'rxjs';
import { AccountDirectory } from './account-directory';

const logger = new Logger('accounts');

/** Warns of names that the config and the database use for each other's things, since neither can check them alone. */
@Injectable()
export class MissingReferences implements OnApplicationBootstrap {
  private logged: readonly string[] = [];

  constructor(
    private readonly directory: AccountDirectory,
    private readonly config: ConfigStore,
    private readonly catalog: Catalog,
    private readonly database: Database,
  ) {}

  onApplicationBootstrap(): void {
    // The delay lets a reload replace both the settings and the catalog.
    this.directory.declarations.pipe(debounceTime(0)).subscribe(() => {
      const warnings = this.database.isUp ? this.find() : this.logged;
      for (const warning of warnings) if (!this.logged.includes(warning)) logger.warn(warning);
      this.logged = warnings;
    });
  }

  private find(): string[] {
    const { directory } = this;
    const providers = [...directory.named.providerBudgets.keys()]
      .filter((name) => !this.catalog.current.providers.some((provider) => provider.name === name))
      .map((name) => `A stored provider budget covers "${name}", and there is no such provider.`);
    const teams = this.config.current.access.jwt.flatMap(({ name, teams: mapped }) =>
      mapped
        .filter(({ team }) => directory.team(teamNameOf(team)) === undefined)
        .map(({ team }) => `The JWT issuer "${name}" maps tokens to the team "${team}", and there is no such team.`),
    );
    return [...providers, ...teams];
  }
}
