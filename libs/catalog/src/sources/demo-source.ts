import type { RawMap, Report } from '@sluice/config';
import { servedBy, type CatalogSource } from './catalog-source';

/** The prices are invented, so that costs and budgets can be tried in the demo. */
const DEMO_PRICE: RawMap = new Map(Object.entries({ input: '1', output: '2' }));
const DEMO_TOOL_PRICE = '0.001';

/** Returns the source that is used when no provider is configured: the fake provider's two models and its tools. */
export function demoSource(baseUrl: string, report: Report): CatalogSource {
  const server = { url: new URL('/mcp', baseUrl).href, description: 'A few tools to try', price: DEMO_TOOL_PRICE };
  return {
    providers: new Map([['demo', new Map(Object.entries({ type: 'openai-compatible', base_url: baseUrl }))]]),
    models: new Map(['demo', 'demo-embed'].map((name) => [name, servedBy('demo', name, DEMO_PRICE)])),
    mcpServers: new Map([['demo', new Map(Object.entries(server))]]),
    report,
  };
}
