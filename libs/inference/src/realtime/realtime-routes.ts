import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { HttpServer } from '@sluice/http-server';
import type { RealtimeUpgrades } from './realtime-upgrades';

/** Serves the Realtime API. The rest of this folder is loaded when the first upgrade arrives. */
@Injectable()
export class RealtimeRoutes implements OnModuleInit {
  private upgrades: Promise<RealtimeUpgrades> | undefined = undefined;

  constructor(
    private readonly server: HttpServer,
    private readonly moduleRef: ModuleRef,
  ) {}

  onModuleInit(): void {
    for (const url of ['/v1/realtime', '/realtime'])
      this.server.webSocketRoute(url, (upgrade) => {
        void (this.upgrades ??= this.load()).then((upgrades) => upgrades.handle(upgrade));
      });
  }

  private async load(): Promise<RealtimeUpgrades> {
    const { RealtimeUpgrades } = await import('./realtime-upgrades.js');
    return this.moduleRef.create(RealtimeUpgrades);
  }
}
