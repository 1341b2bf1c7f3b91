import { Body, Controller, Delete, Get, Header, HttpCode, Param, Patch, Post, Query, UsePipes } from '@nestjs/common';
import { Access, Principal } from '@sluice/auth';
import { InputPipe } from '../input/input.pipe';
import { Who } from '../input/who';
import { KeyEditor } from './key-editor';
import { KeyReader } from './key-reader';
import { KeyChange, KeyQuery, NewKey, Rotation, type KeyPage, type KeyView, type KeyWithSecret } from './key.dto';

@Controller('admin/v1/keys')
@UsePipes(InputPipe)
export class KeysController {
  constructor(
    private readonly reader: KeyReader,
    private readonly editor: KeyEditor,
  ) {}

  /** List keys */
  @Get()
  @Access('viewer')
  list(@Who() caller: Principal, @Query() query: KeyQuery): Promise<KeyPage> {
    return this.reader.list(caller, query);
  }

  /** Create a key */
  @Post()
  @Access('team_admin')
  @Header('cache-control', 'no-store')
  create(@Who() caller: Principal, @Body() key: NewKey): Promise<KeyWithSecret> {
    return this.editor.create(caller, key);
  }

  /** Show a key */
  @Get(':id')
  @Access('viewer')
  show(@Who() caller: Principal, @Param('id') id: string): Promise<KeyView> {
    return this.reader.one(caller, id);
  }

  /** Change a key */
  @Patch(':id')
  @Access('team_admin')
  update(@Who() caller: Principal, @Param('id') id: string, @Body() change: KeyChange): Promise<KeyView> {
    return this.editor.update(caller, id, change);
  }

  /** Give a key a new secret */
  @Post(':id/rotate')
  @Access('team_admin')
  @HttpCode(200)
  @Header('cache-control', 'no-store')
  rotate(@Who() caller: Principal, @Param('id') id: string, @Body() rotation: Rotation): Promise<KeyWithSecret> {
    return this.editor.rotate(caller, id, rotation);
  }

  /** Revoke a key */
  @Delete(':id')
  @Access('team_admin')
  revoke(@Who() caller: Principal, @Param('id') id: string): Promise<KeyView> {
    return this.editor.revoke(caller, id);
  }
}
