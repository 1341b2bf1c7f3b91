import { Body, Controller, Get, Post, Query, Res, UsePipes } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Access, CurrentPrincipal, Principal } from '@sluice/auth';
import { CatalogHistory, StoredCatalog, toYaml } from '@sluice/stored-catalog';
import { InputPipe } from '../input/input.pipe';
import { Paging } from '../paging';
import { PageQuery } from '../paging.dto';
import { NewRollback, type RollbackView, type VersionPage } from './version.dto';

@Controller('admin/v1/catalog')
@UsePipes(InputPipe)
export class CatalogController {
  constructor(
    private readonly stored: StoredCatalog,
    private readonly history: CatalogHistory,
  ) {}

  /** List the versions of the stored catalog, newest first, each with its changes */
  @Get('versions')
  @Access('admin')
  async versions(@Query() query: PageQuery): Promise<VersionPage> {
    const paging = new Paging<[number]>(query, ['number']);
    const versions = await this.history.list((paging.after?.[0] ?? Number.MAX_SAFE_INTEGER) - 1, paging.fetch);
    const views = versions.map((one) => ({
      ...one,
      time: new Date(one.time).toISOString(),
      changes: [...one.changes],
    }));
    return paging.cut(views, ({ version }) => [version]);
  }

  /** Return the stored catalog to an earlier version */
  @Post('rollbacks')
  @Access('admin')
  async rollBack(@CurrentPrincipal() { keyId }: Principal, @Body() body: NewRollback): Promise<RollbackView> {
    const options = { isDryRun: body.dry_run, ifVersion: body.if_version };
    const { version, changes } = await this.history.rollBack(keyId, body.version, options);
    return { version, changes: [...changes] };
  }

  /** Export the stored catalog as a config file, without its credentials */
  @Get('export')
  @Access('admin')
  async export(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    await this.stored.sync();
    void reply.type('application/yaml; charset=utf-8');
    return toYaml(this.stored.list(), this.stored.version);
  }
}
