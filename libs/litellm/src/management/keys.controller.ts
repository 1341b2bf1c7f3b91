import { Controller, Get, Header, HttpCode, Param, Post } from '@nestjs/common';
import { Access } from '@sluice/auth';
import { conflict, forbidden } from '@sluice/core';
import { Fields } from '../accounts/fields';
import { teamName } from '../accounts/names';
import { CurrentActor, RequestFields, refuse, required, type Actor } from './request-input';
import { KeyChanges } from './key-changes';
import { KeyFinder, keyNotFound, type Key } from './key-finder';
import { countPages, slicePage, readPage } from './pages';
import { UserFinder } from './users/user-finder';
import { Views } from './views';

@Controller('key')
export class KeysController {
  constructor(
    private readonly finder: KeyFinder,
    private readonly changes: KeyChanges,
    private readonly users: UserFinder,
    private readonly views: Views,
  ) {}

  @Post('generate')
  @Access('team_admin')
  @HttpCode(200)
  @Header('cache-control', 'no-store')
  generate(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return this.changes.generate(actor, body);
  }

  @Post('service-account/generate')
  @Access('team_admin')
  @HttpCode(200)
  @Header('cache-control', 'no-store')
  generateForService(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    required(body, 'team_id');
    if (body.text('user_id')) refuse('user_id', 'cannot be given, since a service account belongs to no user');
    return this.changes.generate(actor, body);
  }

  @Post('update')
  @Access('team_admin')
  @HttpCode(200)
  @Header('cache-control', 'no-store')
  async update(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return { key: body.raw('key'), ...(await this.changes.update(actor, await this.named(actor, body), body)) };
  }

  @Post(['regenerate', ':key/regenerate'])
  @Access('team_admin')
  @HttpCode(200)
  @Header('cache-control', 'no-store')
  async regenerate(
    @CurrentActor() actor: Actor,
    @RequestFields() body: Fields,
    @Param('key') inPath?: string,
  ): Promise<object> {
    const key = await this.finder.one(actor.principal, body.text('key') ?? inPath ?? required(body, 'key'), 'key');
    return this.changes.regenerate(actor, key, body);
  }

  @Post('block')
  @Access('team_admin')
  @HttpCode(200)
  async block(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return this.changes.block(actor, await this.named(actor, body), true);
  }

  @Post('unblock')
  @Access('team_admin')
  @HttpCode(200)
  async unblock(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    return this.changes.block(actor, await this.named(actor, body), false);
  }

  @Post('delete')
  @Access('team_admin')
  @HttpCode(200)
  @Header('cache-control', 'no-store')
  async delete(@CurrentActor() actor: Actor, @RequestFields() body: Fields): Promise<object> {
    const [keys, aliases] = [body.texts('keys') ?? [], body.texts('key_aliases') ?? []];
    body.refuseUnread();
    if (keys.length + aliases.length === 0) refuse('keys', 'or "key_aliases" is required');
    const ids = new Set<string>();
    for (const [i, key] of keys.entries()) ids.add((await this.finder.one(actor.principal, key, `keys[${i}]`)).id);
    for (const [i, alias] of aliases.entries()) {
      const [id, other] = await this.finder.ids(actor.principal, { alias });
      if (id === undefined) throw keyNotFound(`key_aliases[${i}]`);
      if (other !== undefined)
        throw conflict('ambiguous_alias', `Several keys have the alias in "key_aliases[${i}]". Name them in "keys".`);
      ids.add(id);
    }
    await this.changes.revoke(actor, [...ids]);
    return { deleted_keys: [...keys, ...aliases] };
  }

  @Get('info')
  @Access('key')
  @Header('cache-control', 'no-store')
  async info(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    const asked = query.text('key');
    query.refuseUnread();
    const [key] = asked ? [await this.finder.find(principal, asked)] : await this.finder.byIds([principal.keyId]);
    if (asked && principal.role === undefined && key?.id !== principal.keyId)
      throw forbidden('role_required', 'A key with no role can read only itself.', 'key');
    if (key === undefined || key.isRevoked) throw keyNotFound('key');
    const { token, ...info } = await this.views.key(key);
    return { key: asked ?? token, info };
  }

  @Get('list')
  @Access('viewer')
  async list(@CurrentActor() { principal }: Actor, @RequestFields() query: Fields): Promise<object> {
    const page = readPage(query, 'size', 10);
    const [teamId, reference, isFull] = [
      query.text('team_id'),
      query.text('key_hash'),
      query.flag('return_full_object'),
    ];
    const filter = {
      team: teamId ? teamName(teamId) : undefined,
      alias: query.text('key_alias'),
      userId: await this.users.filterId(query.text('user_id')),
      organization_id: query.text('organization_id'),
    };
    query.choice('sort_by', ['created_at']);
    const order = query.choice('sort_order', ['asc', 'desc']);
    // These flags change nothing, because a principal always sees every key that its role allows.
    query.ignore('include_team_keys', 'include_created_by_keys');
    query.refuseUnread();
    const only = reference ? await this.finder.find(principal, reference) : undefined;
    const ids = (await this.finder.ids(principal, filter)).filter((id) => !reference || id === only?.id);
    const keys = await this.finder.byIds(slicePage(order === 'asc' ? ids : ids.reverse(), page));
    return {
      keys: isFull ? await this.views.keys(keys) : keys.map(({ token }) => token),
      total_count: ids.length,
      current_page: page.page,
      total_pages: countPages(ids.length, page),
    };
  }

  private named({ principal }: Actor, body: Fields): Promise<Key> {
    return this.finder.one(principal, required(body, 'key'), 'key');
  }
}
