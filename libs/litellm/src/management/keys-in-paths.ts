import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';

const KEY_IN_PATH = /^\/+key\/+[^?]+?\/+regenerate/i;

/** Removes the key from `/key/{key}/regenerate` before the path is logged. The router reads the key before any hook runs. */
@Injectable()
export class KeysInPaths {
  /** Hooks run in the order in which they were added. This constructor runs before the log's module adds its hook. */
  constructor({ httpAdapter }: HttpAdapterHost) {
    httpAdapter.getInstance<FastifyInstance>().addHook('onRequest', ({ raw }, _reply, done) => {
      raw.url = raw.url?.replace(KEY_IN_PATH, '/key/{key}/regenerate');
      done();
    });
  }
}
