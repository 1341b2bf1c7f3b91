import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';

const KEY_IN_PATH = /^\/+key\/+[^?]+?\/+regenerate/i;

/** Paths are logged, and `/key/{key}/regenerate` holds a key of any form. The router has read it before any hook runs. */
@Injectable()
export class KeysInPaths {
  /** Hooks run in the order that they were added, and the log's is added when its module starts, which is later. */
  constructor({ httpAdapter }: HttpAdapterHost) {
    httpAdapter.getInstance<FastifyInstance>().addHook('onRequest', ({ raw }, _reply, done) => {
      raw.url = raw.url?.replace(KEY_IN_PATH, '/key/{key}/regenerate');
      done();
    });
  }
}
