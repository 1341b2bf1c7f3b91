import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Controller, Get, Header } from '@nestjs/common';
import { Access } from '@sluice/auth';

/** `npm run openapi` generates this file from the controllers and DTOs, so that the gateway need not load Swagger. */
const DOCUMENT = join(__dirname, '../../../../docs/openapi.json');

@Controller('admin/v1/openapi.json')
export class OpenApiController {
  /** Get this OpenAPI document */
  @Get()
  @Access('viewer')
  @Header('content-type', 'application/json')
  document(): Promise<string> {
    return readFile(DOCUMENT, 'utf8');
  }
}
