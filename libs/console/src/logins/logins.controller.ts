import { Body, Controller, Delete, Get, Header, Param, Post, Query, Req, UsePipes } from '@nestjs/common';
import { InputPipe } from '@sluice/admin';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { forbidden, invalidRequest, notFound } from '@sluice/core';
import type { FastifyRequest } from 'fastify';
import { Sessions } from '../sign-in/sessions';
import { LoginQuery, NewLogin, type LoginApproval, type LoginList, type LoginView } from './login.dto';
import { Logins, toLoginView } from './logins';

@Controller('admin/v1/logins')
@UsePipes(InputPipe)
export class LoginsController {
  constructor(
    private readonly logins: Logins,
    private readonly sessions: Sessions,
  ) {}

  /** List a user's logins from terminals */
  @Get()
  @Access('member')
  async list(
    @CurrentPrincipal() principal: Principal,
    @Req() request: FastifyRequest,
    @Query() query: LoginQuery,
  ): Promise<LoginList> {
    const userId = query.user ?? this.sessions.of(request)?.user?.id;
    if (userId === undefined) return { data: [] };
    if (!this.mayManage(principal, request, userId))
      throw forbidden('other_user', "Only an admin can see another user's logins.", 'user');
    return { data: (await this.logins.list(userId)).map(toLoginView) };
  }

  /** Approve a login from a terminal, as the person who has signed in */
  @Post()
  @Access('member')
  @Header('cache-control', 'no-store')
  async create(
    @CurrentPrincipal() principal: Principal,
    @Req() request: FastifyRequest,
    @Body() input: NewLogin,
  ): Promise<LoginApproval> {
    const user = this.sessions.of(request)?.user;
    if (!user) throw invalidRequest('not_signed_in', 'Only a person who has used single sign-on can approve a login.');
    const { code, row } = await this.logins.approve(principal, user.id, input);
    const redirect_url = input.port ? `http://127.0.0.1:${input.port}/?code=${code}` : null;
    return { code, redirect_url, login: toLoginView(row) };
  }

  /** Revoke a login and its tokens */
  @Delete(':id')
  @Access('member')
  async revoke(
    @CurrentPrincipal() principal: Principal,
    @Req() request: FastifyRequest,
    @Param('id') id: string,
  ): Promise<LoginView> {
    const row = await this.logins.find(id);
    if (row === undefined || !this.mayManage(principal, request, row.user_id)) throw notFound('login', id);
    await this.logins.end(principal.keyId, row);
    return toLoginView(row);
  }

  /** A key that merely belongs to the user does not speak for the user, so the session decides. */
  private mayManage({ role }: Principal, request: FastifyRequest, userId: string): boolean {
    return role === 'admin' || this.sessions.of(request)?.user?.id === userId;
  }
}
