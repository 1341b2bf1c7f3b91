import { Injectable, OnModuleInit } from '@nestjs/common';
import { Authenticator } from '@sluice/auth';
import { ConfigStore } from '@sluice/config';
import { GatewayError } from '@sluice/core';
import { CLIENT_DIALECTS } from '@sluice/dialects';
import { HttpServer, type Upgrade } from '@sluice/http-server';
import { CallRunner } from '../call/call-runner';
import type { EndpointRoute } from '../call/routed-request';
import { shareHolderOf } from '../call/share-holder';
import { RequestResolver } from '../endpoints/request-resolver';
import { CodecThread } from '../thread/codec-thread';
import { KeptTurns } from './kept-turns';

const ROUTE: EndpointRoute = {
  endpoint: 'responses',
  path: '/v1/responses',
  scan: CLIENT_DIALECTS.responses.scanRequest,
};

/** Accepts the WebSockets of the Responses API. The code that serves them is loaded with the first one. */
@Injectable()
export class ResponsesSockets implements OnModuleInit {
  readonly keptTurns: KeptTurns;

  constructor(
    private readonly server: HttpServer,
    private readonly config: ConfigStore,
    readonly authenticator: Authenticator,
    readonly runner: CallRunner,
    readonly resolver: RequestResolver,
    readonly thread: CodecThread,
  ) {
    this.keptTurns = new KeptTurns(config.current.settings.maxBufferedSize / 2);
  }

  onModuleInit(): void {
    for (const url of [ROUTE.path, '/responses']) this.server.webSocketRoute(url, (upgrade) => void this.open(upgrade));
  }

  private async open(upgrade: Upgrade): Promise<void> {
    const { request, writer } = upgrade;
    try {
      const principal = await this.authenticator.authenticate(request.headers);
      principal.checkBlocked();
      const { ResponsesSession } = await import('./responses-session.js');
      const { maxBodySize } = this.config.current.settings;
      const socket = await upgrade.accept({ maxMessageSize: maxBodySize, tenant: shareHolderOf(principal) });
      socket.listen(new ResponsesSession(socket, request.headers, this));
    } catch (thrown) {
      // The runner records and reports the refusal, as it does for an HTTP request.
      await this.runner.run(Promise.reject(GatewayError.from(thrown)), { route: ROUTE, message: request }, writer);
    }
  }
}
