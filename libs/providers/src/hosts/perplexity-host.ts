import { ByteList } from '@sluice/core';
import { objectOf, parseJson, type ApiRoute } from '@sluice/dialects';
import { OpenaiHost } from './openai-host';

/** The preset that each name selects. The Sonar models map to the presets that Perplexity suggests in their place. */
const PRESET_BY_MODEL: ReadonlyMap<string, string> = new Map([
  ...['fast', 'low', 'medium', 'high', 'xhigh'].map((name) => [name, name] as const),
  ['sonar', 'fast'],
  ['sonar-pro', 'low'],
  ['sonar-reasoning', 'medium'],
  ['sonar-reasoning-pro', 'medium'],
  ['sonar-deep-research', 'high'],
]);

/** Perplexity's Agent API, which differs from the Responses API in how a preset and an output schema are named. */
export class PerplexityHost extends OpenaiHost {
  override path(route: ApiRoute, model: string): string {
    const path = super.path(route, model);
    return route === 'chat' || this.prefix.endsWith('/v1')
      ? path
      : `${this.prefix}/v1${path.slice(this.prefix.length)}`;
  }

  body(route: ApiRoute, model: string, body: ByteList): ByteList {
    if (route !== 'responses') return body;
    const preset = PRESET_BY_MODEL.get(model);
    if (preset === undefined && !body.read((bytes) => bytes.includes('"json_schema"'))) return body;
    const request = { ...objectOf(parseJson(body.read((bytes) => bytes.toString()))) };
    if (preset !== undefined) Object.assign(request, { model: undefined, preset });
    const { format, ...text } = objectOf(request.text);
    const { type, ...schema } = objectOf(format);
    if (type === 'json_schema') {
      request.response_format = { type, json_schema: schema };
      request.text = Object.keys(text).length === 0 ? undefined : text;
    }
    return ByteList.of(Buffer.from(JSON.stringify(request)));
  }
}
