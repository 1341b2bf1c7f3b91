import type { IncomingMessage } from 'node:http';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { header } from '@sluice/core';
import type { FastifyInstance } from 'fastify';
import { DeploymentIndex } from '../deployments/deployment-index';

const OTHER_SPELLING = /^\/(?:openai|engines|v2\/rerank)/;
const BY_MODEL =
  /^\/(?:openai\/deployments|engines)\/([^?]+?)(\/(?:chat\/completions|completions|embeddings|images\/generations))\/?(\?.*)?$/;

/** Turns LiteLLM's spellings of a path and of a key into ours, before anything else sees the request. */
@Injectable()
export class FrontDoor implements OnApplicationBootstrap {
  private readonly models = new WeakMap<IncomingMessage, string>();

  constructor(
    private readonly adapterHost: HttpAdapterHost,
    private readonly deployments: DeploymentIndex,
  ) {}

  onApplicationBootstrap(): void {
    const { server } = this.adapterHost.httpAdapter.getInstance<FastifyInstance>();
    server.prependListener('request', (request: IncomingMessage) => {
      this.moveKey(request);
      this.rewrite(request);
    });
  }

  /** The one that its path named, which beats the one in its body. */
  modelOf(request: IncomingMessage): string | undefined {
    return this.models.get(request);
  }

  /** The client that sends one of these may have a provider's own key in `Authorization`. */
  private moveKey({ headers }: IncomingMessage): void {
    const { keyHeader } = this.deployments.section;
    const key =
      (keyHeader && header(headers, keyHeader)) ||
      header(headers, 'x-litellm-api-key') ||
      (headers.authorization ? undefined : header(headers, 'x-goog-api-key'));
    if (!key) return;
    headers.authorization = `Bearer ${key.replace(/^bearer\s+/i, '')}`;
    delete headers['x-api-key'];
    delete headers['api-key'];
  }

  private rewrite(request: IncomingMessage): void {
    const { rootPath } = this.deployments.section;
    if (rootPath !== '' && request.url?.startsWith(`${rootPath}/`)) request.url = request.url.slice(rootPath.length);
    const { url = '' } = request;
    if (!OTHER_SPELLING.test(url)) return;
    const [, model, path, query = ''] = BY_MODEL.exec(url) ?? [];
    if (model === undefined) {
      request.url = url.replace(/^\/openai(?=\/v1\/)/, '').replace(/^\/v2(?=\/rerank)/, '/v1');
      return;
    }
    try {
      this.models.set(request, decodeURIComponent(model));
      request.url = `/v1${path}${query}`;
    } catch {
      // The router refuses a path that is not correctly encoded.
    }
  }
}
