import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { header } from '@sluice/core';
import type { FastifyReply, FastifyRequest } from 'fastify';

export interface CookieKind {
  readonly name: string;
  readonly path: string;
  readonly sameSite: 'Strict' | 'Lax';
}

/** Its path keeps browsers from sending it to the inference routes at all. */
export const SIGN_IN_COOKIE: CookieKind = { name: 'sluice_sign_in', path: '/admin/v1', sameSite: 'Strict' };

/** Reads and writes the console's cookies, whose values need no quoting. */
@Injectable()
export class Cookies {
  constructor(private readonly config: ConfigStore) {}

  read(request: FastifyRequest, { name }: CookieKind): string | undefined {
    return new RegExp(`(?:^|;)\\s*${name}=([\\w.-]+)\\s*(?:;|$)`).exec(request.headers.cookie ?? '')?.[1];
  }

  write(reply: FastifyReply, { name, path, sameSite }: CookieKind, value: string, ms: number): void {
    const secure = this.isHttps(reply.request) ? '; Secure' : '';
    const rules = `Path=${path}; Max-Age=${Math.ceil(ms / 1000)}; HttpOnly; SameSite=${sameSite}${secure}`;
    reply.header('set-cookie', `${name}=${value}; ${rules}`);
  }

  clear(reply: FastifyReply, kind: CookieKind): void {
    this.write(reply, kind, '', 0);
  }

  /** TLS ends here or at a proxy. A client that lies here spoils only its own cookie. */
  private isHttps({ headers, protocol }: FastifyRequest): boolean {
    const page = header(headers, 'origin') ?? this.config.current.settings.consoleOrigin;
    return [protocol, page, header(headers, 'x-forwarded-proto')].some((text) => text?.startsWith('https'));
  }
}
