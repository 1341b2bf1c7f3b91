import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { Authenticator, type Principal } from '@sluice/auth';
import { ByteList } from '@sluice/core';
import { scanChatRequest } from '@sluice/dialects';
import { Intake } from './intake';
import { Pipeline } from './pipeline';
import type { Operation } from './work';

/** Takes a request through the whole pipeline for a controller, which has identified its caller and read its body. */
@Injectable()
export class HandedCalls {
  constructor(
    private readonly pipeline: Pipeline,
    private readonly intake: Intake,
    private readonly authenticator: Authenticator,
  ) {}

  chat(caller: Principal, body: object, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const bytes = ByteList.of(Buffer.from(JSON.stringify(body)));
    const operation: Operation = {
      endpoint: 'chat',
      dialect: 'chat',
      path: '/v1/chat/completions',
      open: (exchange) => Promise.resolve(this.intake.accept(exchange, bytes, scanChatRequest)),
    };
    this.authenticator.vouchFor(incoming.headers, caller);
    return this.pipeline.serve(operation, incoming, response, '');
  }
}
