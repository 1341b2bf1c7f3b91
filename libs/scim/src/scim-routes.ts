import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { parseBody } from '@sluice/admin';
import { KeyMatcher } from '@sluice/auth';
import { ConfigStore } from '@sluice/config';
import { GatewayError, formatSize, notFound } from '@sluice/core';
import { refuseWithBody } from '@sluice/http-server';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { ScimGroups } from './groups/scim-groups';
import { DESCRIPTIONS, SERVICE_PROVIDER_CONFIG } from './protocol/discovery';
import { scimError, toErrorBody } from './protocol/errors';
import { operationsOf, parsePatch } from './protocol/operations';
import { listResponse, parseQuery, type Query, type Resource, type ResourceEndpoint } from './protocol/resources';
import { ScimUsers } from './users/scim-users';

const PREFIX = '/scim/v2';
const CONTENT_TYPE = 'application/scim+json; charset=utf-8';
const MAX_BODY = 8 * 2 ** 20;

interface Route {
  Params: { id: string };
  Body: Buffer | undefined;
}

/**
 * Serves SCIM 2.0 as a Fastify plugin and not as controllers, so that its token is checked before its large bodies are
 * read, and so that every error has SCIM's form.
 */
@Injectable()
export class ScimRoutes implements OnApplicationBootstrap {
  constructor(
    private readonly adapterHost: HttpAdapterHost,
    private readonly config: ConfigStore,
    private readonly users: ScimUsers,
    private readonly groups: ScimGroups,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const plugin = (fastify: FastifyInstance, _options: object, done: () => void): void => {
      this.addProtocol(fastify);
      this.addDiscovery(fastify);
      this.addResource(fastify, 'Users', this.users);
      this.addResource(fastify, 'Groups', this.groups);
      done();
    };
    await this.adapterHost.httpAdapter.getInstance<FastifyInstance>().register(plugin, { prefix: PREFIX });
  }

  private addProtocol(fastify: FastifyInstance): void {
    fastify.addHook('onRequest', (request, reply, done) => {
      reply.headers({ 'content-type': CONTENT_TYPE, 'cache-control': 'no-store' });
      done(this.refusalOf(request));
    });
    fastify.removeAllContentTypeParsers();
    fastify.addContentTypeParser('*', { parseAs: 'buffer', bodyLimit: MAX_BODY }, (_request, body, done) =>
      done(null, body),
    );
    fastify.setErrorHandler<FastifyError>((thrown, _request, reply) => {
      const error = toGatewayError(thrown);
      refuseWithBody(reply, error, CONTENT_TYPE, JSON.stringify(toErrorBody(error)));
    });
    fastify.all<{ Params: { '*': string } }>('/*', ({ method, params }) => {
      if (/^(?:Bulk|Me)$|\.search$/.test(params['*']))
        throw scimError(501, 'not_implemented', 'Bulk, Me and .search are not supported.');
      throw scimError(404, 'unknown_route', `There is no such route for ${method}.`);
    });
  }

  /** Only the SCIM token is accepted, and not even the master key. */
  private refusalOf({ headers, url }: FastifyRequest): GatewayError | undefined {
    const { scimToken } = this.config.current.settings;
    if (scimToken === undefined) return scimError(404, 'unknown_route', 'SCIM has been turned off.');
    const matcher = new KeyMatcher(scimToken, 'SCIM token');
    if (!matcher.accepts(headers)) return matcher.refusal(headers);
    return url.includes('%00') ? scimError(400, 'invalid_value', 'The URL holds a NUL character.') : undefined;
  }

  private addDiscovery(fastify: FastifyInstance): void {
    fastify.get('/ServiceProviderConfig', () => SERVICE_PROVIDER_CONFIG);
    for (const [name, documents] of Object.entries(DESCRIPTIONS)) {
      fastify.get(`/${name}`, () => listResponse(documents));
      fastify.get<Route>(`/${name}/:id`, ({ params }) => {
        const document = documents.find(({ id }) => id === params.id);
        if (document === undefined) throw notFound('resource', params.id);
        return document;
      });
    }
  }

  private addResource(fastify: FastifyInstance, name: 'Users' | 'Groups', endpoint: ResourceEndpoint): void {
    const locationOf = (id: string): string =>
      `${this.config.current.settings.consoleOrigin ?? ''}${PREFIX}/${name}/${id}`;
    const present = (resource: Resource, query: Query): object => ({
      ...Object.fromEntries(Object.entries(resource).filter(([attribute]) => query.wants(attribute))),
      meta: { ...resource.meta, location: locationOf(resource.id) },
    });
    const show = async (id: string, query: Query): Promise<object> => present(await endpoint.get(id, query), query);
    fastify.get(`/${name}`, async (request) => {
      const query = parseQuery(request.query);
      const { total, resources } = await endpoint.list(query);
      return listResponse(
        resources.map((resource) => present(resource, query)),
        total,
        query.offset,
      );
    });
    fastify.post<Route>(`/${name}`, async (request, reply) => {
      const query = parseQuery(request.query);
      const id = await endpoint.create(operationsOf(parseBody(request.body)));
      reply.code(201).header('location', locationOf(id));
      return show(id, query);
    });
    fastify.get<Route>(`/${name}/:id`, ({ params, query }) => show(params.id, parseQuery(query)));
    fastify.put<Route>(`/${name}/:id`, async (request) => {
      const query = parseQuery(request.query);
      await endpoint.update(request.params.id, operationsOf(parseBody(request.body)), 'replace');
      return show(request.params.id, query);
    });
    fastify.patch<Route>(`/${name}/:id`, async (request, reply) => {
      const query = parseQuery(request.query);
      await endpoint.update(request.params.id, parsePatch(parseBody(request.body)), 'patch');
      // A large group is changed one member at a time, so its members are not sent back unless they are asked for.
      const isAsked = Object.hasOwn(request.query as object, 'attributes');
      return name === 'Groups' && !isAsked ? noContent(reply) : show(request.params.id, query);
    });
    fastify.delete<Route>(`/${name}/:id`, async ({ params }, reply) => {
      await endpoint.delete(params.id);
      return noContent(reply);
    });
  }
}

function noContent(reply: FastifyReply): FastifyReply {
  return reply.code(204).send();
}

function toGatewayError(thrown: FastifyError): GatewayError {
  const { statusCode = 500, message } = thrown;
  if (statusCode === 413)
    return scimError(
      413,
      'request_too_large',
      `The request body is larger than SCIM's limit of ${formatSize(MAX_BODY)}.`,
    );
  return statusCode < 500 ? scimError(statusCode, 'invalid_syntax', message) : GatewayError.from(thrown);
}
