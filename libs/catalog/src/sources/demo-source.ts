import type { RawMap, Report } from '@sluice/config';
import { servedBy, type CatalogSource } from './catalog-source';

/** The price is invented, so that costs and budgets can be tried in the demo. */
const DEMO_PRICE: RawMap = new Map(Object.entries({ input: '1', output: '2' }));

/** Returns the source that is used when no provider is configured: two models that the fake provider serves. */
export function demoSource(baseUrl: string, report: Report): CatalogSource {
  return {
    providers: new Map([['demo', new Map(Object.entries({ type: 'openai-compatible', base_url: baseUrl }))]]),
    models: new Map(['demo', 'demo-embed'].map((name) => [name, servedBy('demo', name, DEMO_PRICE)])),
    report,
  };
}
