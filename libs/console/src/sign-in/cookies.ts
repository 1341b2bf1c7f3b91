import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { header } from '@sluice/core';
import { parseCookie, serialize } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';

export interface CookieSpec {
  readonly name: string;
  readonly path: string;
  readonly sameSite: 'strict' | 'lax';
}

/** The path keeps browsers from sending this cookie to the inference routes. */
export const SESSION_COOKIE: CookieSpec = { name: 'sluice_sign_in', path: '/admin/v1', sameSite: 'strict' };

/** Reads and writes the console's cookies. */
@Injectable()
export class Cookies {
  constructor(private readonly config: ConfigStore) {}

  read(request: FastifyRequest, { name }: CookieSpec): string | undefined {
    return parseCookie(request.headers.cookie ?? '')[name] || undefined;
  }

  write(reply: FastifyReply, { name, path, sameSite }: CookieSpec, value: string, ms: number): void {
    const attributes = {
      path,
      sameSite,
      maxAge: Math.ceil(ms / 1000),
      httpOnly: true,
      secure: this.isHttps(reply.request),
    };
    reply.header('set-cookie', serialize(name, value, attributes));
  }

  clear(reply: FastifyReply, kind: CookieSpec): void {
    this.write(reply, kind, '', 0);
  }

  /** TLS may end at a proxy, so headers are trusted too. A client that forges them affects only its own cookie. */
  private isHttps({ headers, protocol }: FastifyRequest): boolean {
    const page = header(headers, 'origin') ?? this.config.current.settings.consoleOrigin;
    return [protocol, page, header(headers, 'x-forwarded-proto')].some((text) => text?.startsWith('https'));
  }
}
