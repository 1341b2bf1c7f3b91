import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Principal } from './principal';

/** A hook through which the console authenticates its sessions. The guard calls it only on routes that need a role. */
@Injectable()
export class SessionAuthenticator {
  /** Returns `undefined` for a request that has no console session. Unset until the console installs it. */
  identify: ((reply: FastifyReply) => Promise<Principal> | undefined) | undefined = undefined;
}
