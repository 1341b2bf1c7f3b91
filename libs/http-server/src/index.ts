export { configureServer, createAdapter } from './server-setup';
export { HttpServerModule } from './http-server.module';
export { HttpServer, type HttpMethod, type RouteHandler } from './http-server';
export { OpenRequests } from './open-requests';
export { type PendingBody, type InboundRequest, clientRequestId } from './inbound-request';
export { BufferedRequest } from './buffered-request';
export { NullWriter, type ResponseListener, type ResponseWriter } from './response-writer';
export { type ErrorAdapter, errorHeaders, refuseRequest, refuseWithBody } from './error-responses';
export { type RewritableRequest } from './http-request';
