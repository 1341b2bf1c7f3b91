import { Injectable } from '@nestjs/common';
import { header } from '@sluice/core';
import { HttpServer, type RewritableRequest } from '@sluice/http-server';
import { DeploymentIndex } from '../deployments/deployment-index';

const ALTERNATIVE_PATH = /^\/(?:openai|engines|v2\/rerank)/;
const KEY_IN_PATH = /^\/+key\/+.+?\/+(regenerate|reset_spend)/i;
const BY_MODEL =
  /^\/(?:openai\/deployments|engines)\/([^?]+?)(\/(?:chat\/completions|completions|embeddings|images\/generations))\/?(\?.*)?$/;

/** Rewrites LiteLLM's alternative paths and key headers to Sluice's, before anything else sees the request. */
@Injectable()
export class RequestRewriter {
  constructor(
    server: HttpServer,
    private readonly deployments: DeploymentIndex,
  ) {
    server.rewriteRequest = (request): void => {
      this.moveKey(request);
      this.rewrite(request);
    };
    // The path of these routes contains a key, which can have any format, so the whole segment is redacted.
    server.redactPath = (path): string => path.replace(KEY_IN_PATH, '/key/{key}/$1');
  }

  /**
   * Moves a key from one of LiteLLM's key headers to `Authorization`. Any existing value is overwritten, because a
   * client that uses such a header may have put a provider's key there.
   */
  private moveKey({ headers }: RewritableRequest): void {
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

  private rewrite(request: RewritableRequest): void {
    const { rootPath } = this.deployments.section;
    if (rootPath !== '' && request.url?.startsWith(`${rootPath}/`)) request.url = request.url.slice(rootPath.length);
    const { url = '' } = request;
    if (!ALTERNATIVE_PATH.test(url)) return;
    const [, model, path, query = ''] = BY_MODEL.exec(url) ?? [];
    if (model === undefined) {
      request.url = url.replace(/^\/openai(?=\/v1\/)/, '').replace(/^\/v2(?=\/rerank)/, '/v1');
      return;
    }
    try {
      request.pathModel = decodeURIComponent(model);
      request.url = `/v1${path}${query}`;
    } catch {
      // The URL stays unchanged, and the HTTP router rejects it as incorrectly encoded.
    }
  }
}
