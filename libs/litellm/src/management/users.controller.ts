import { Controller, Get, Header, HttpCode, Post } from '@nestjs/common';
import { Access } from '@sluice/auth';
import { Fields } from '../accounts/fields';
import { CurrentActor, RequestFields, type Actor } from './request-input';
import { Users } from './users';

@Controller('user')
export class UsersController {
  constructor(private readonly users: Users) {}

  @Post('new')
  @Access('admin')
  @HttpCode(200)
  @Header('cache-control', 'no-store')
  create(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return this.users.create(actor, body);
  }

  @Get('info')
  @Access('viewer')
  info(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    const id = query.text('user_id');
    query.refuseUnread();
    return this.users.info(principal, id);
  }
}
