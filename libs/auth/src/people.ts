import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Principal } from './principal';

/** Where the console tells the guard who has signed in. It is asked only on routes that need a role. */
@Injectable()
export class People {
  /** Gives `undefined` for a request that is not a browser's with a sign-in. */
  identify: ((reply: FastifyReply) => Promise<Principal> | undefined) | undefined = undefined;
}
