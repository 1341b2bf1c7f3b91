import { Injectable } from '@nestjs/common';
import { bufferCount, map } from 'rxjs';
import { Catalog, type CatalogSnapshot } from '@sluice/catalog';
import { dropSeries } from './plain-metrics';

/**
 * Drops the series of a removed model or provider. The drop happens one reload after the removal, so that their last
 * values can still be scraped.
 */
@Injectable()
export class Retirement {
  constructor(catalog: Catalog) {
    catalog.snapshots.pipe(map(namesIn), bufferCount(3, 1)).subscribe(([oldest = [], ...later]) => {
      const kept = new Set(later.flat());
      const gone = new Set(oldest.filter((name) => !kept.has(name)));
      if (gone.size === 0) return;
      dropSeries(
        ({ model, requested_model = model, provider }) =>
          gone.has(`model ${requested_model}`) || gone.has(`provider ${provider}`),
      );
    });
  }
}

function namesIn({ models, providers, mcpServers }: CatalogSnapshot): string[] {
  const servers = [...mcpServers.keys()].flatMap((name) => [`model ${name}/*`, `provider mcp:${name}`]);
  return [...servers, ...models.map(({ name }) => `model ${name}`), ...providers.map(({ name }) => `provider ${name}`)];
}
