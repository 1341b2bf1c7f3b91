import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { GatewayError, formatSize } from '@sluice/core';
import { DataFolder } from '@sluice/storage';
import type { Exchange } from '../exchange';
import { Spool, type Room } from './spool';
import { Upload } from './upload';

/** Takes in forms with files, within one limit for the disk that they use together. */
@Injectable()
export class Uploads implements Room {
  private used = 0;

  constructor(
    private readonly folder: DataFolder,
    private readonly config: ConfigStore,
  ) {}

  /** Throws if the headers alone rule it out. */
  receive(exchange: Exchange): Upload {
    return new Upload(exchange, new Spool(this.folder.path, this));
  }

  take(bytes: number): void {
    const { maxSpoolSize } = this.config.current.settings;
    if (this.used + bytes <= maxSpoolSize) return void (this.used += bytes);
    const message = `The gateway is at its limit of ${formatSize(maxSpoolSize)} of uploads at once. Try again shortly.`;
    throw new GatewayError({ kind: 'gateway', status: 503, code: 'overloaded', message, retryAfterMs: 1000 });
  }

  give(bytes: number): void {
    this.used -= bytes;
  }
}
