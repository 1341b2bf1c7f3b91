import { performance } from 'node:perf_hooks';
import { Injectable, Logger } from '@nestjs/common';
import type { ProviderConfig } from '@sluice/catalog';
import { ByteList, GatewayError, malformedResponse } from '@sluice/core';
import { isObject, objectsOf, parseJson, textOf } from '@sluice/dialects';
import type { Provider } from './provider';
import { Providers } from './providers';

/** Claude Code gives a gateway 3 s to list its models. */
const TIMEOUT_MS = 2500;
const FRESH_MS = 10 * 60_000;
const RETRY_MS = 30_000;
const MAX_LIST_SIZE = 16 * 2 ** 20;

interface Entry {
  readonly models: Promise<readonly string[] | undefined>;
  expiresAt: number;
}

/** The models that each provider offers, fetched on first use and then cached. */
@Injectable()
export class ModelDiscovery {
  private readonly logger = new Logger('providers');
  private readonly entries = new WeakMap<Provider, Entry>();

  constructor(private readonly providers: Providers) {}

  /** Returns `undefined` if the provider has no list or has never returned it. A failed refresh keeps the last list. */
  models(config: ProviderConfig): Promise<readonly string[] | undefined> {
    const provider = this.providers.get(config);
    if (!provider.listsModels) return Promise.resolve(undefined);
    const cached = this.entries.get(provider);
    if (cached !== undefined && performance.now() < cached.expiresAt) return cached.models;
    const entry: Entry = {
      expiresAt: performance.now() + FRESH_MS,
      models: fetchModels(provider).catch((error: Error) => {
        this.logger.warn(`The models of "${provider.name}" could not be listed. ${error.message}`);
        entry.expiresAt = performance.now() + RETRY_MS;
        return cached?.models;
      }),
    };
    this.entries.set(provider, entry);
    return entry.models;
  }
}

/** Asks a provider for its models. Rejects with a `GatewayError`. */
export async function fetchModels(provider: Provider, timeoutMs = TIMEOUT_MS): Promise<string[]> {
  const body = parseJson((await download(provider, timeoutMs)).join().toString());
  // Together returns a bare array, with no enclosing object.
  const items = isObject(body) ? (body.data ?? body.models) : body;
  if (!Array.isArray(items)) throw malformedResponse('is not a list of models');
  // Gemini gives each model a `name`, such as `models/gemini-2.5-pro`.
  return objectsOf(items).flatMap(({ id, name }) => textOf(id) || /^models\/(.+)/.exec(textOf(name))?.[1] || []);
}

function download(provider: Provider, timeoutMs: number): Promise<ByteList> {
  return new Promise((resolve, reject) => {
    const body = new ByteList();
    const fail = (error: GatewayError): void => {
      clearTimeout(timer);
      reject(error);
      queueMicrotask(() => call.cancel());
    };
    const timer = setTimeout(() => fail(malformedResponse(`took more than ${timeoutMs}ms`)), timeoutMs);
    const call = provider.listModels({
      head({ status }) {
        if (status !== 200) fail(provider.classifyFailure({ status, report: undefined, retryAfterMs: undefined }));
      },
      data(bytes) {
        body.push(bytes);
        if (body.length > MAX_LIST_SIZE) fail(malformedResponse('is larger than the limit of 16MiB'));
      },
      end() {
        clearTimeout(timer);
        resolve(body);
      },
      fail,
    });
  });
}
