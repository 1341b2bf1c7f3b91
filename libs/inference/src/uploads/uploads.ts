import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { formatSize } from '@sluice/core';
import { isWithinShare, overShare, overloaded } from '@sluice/limits';
import { DataFolder } from '@sluice/storage';
import type { Exchange } from '../exchange';
import { shareHolderOf } from '../share-holder';
import { Spool, type Room } from './spool';
import { Upload } from './upload';

/** Takes in forms with files, within one limit for the disk that they use together and a share of it for each tenant. */
@Injectable()
export class Uploads {
  private used = 0;
  private readonly byTenant = new Map<string | undefined, number>();

  constructor(
    private readonly folder: DataFolder,
    private readonly config: ConfigStore,
  ) {}

  /** Throws if the headers alone rule it out. */
  receive(exchange: Exchange): Upload {
    return new Upload(exchange, new Spool(this.folder.path, this.roomFor(shareHolderOf(exchange.caller))));
  }

  /** A tenant's only upload is held to the limit alone, so that the largest can always be sent. */
  private roomFor(tenant: string | undefined): Room {
    let own = 0;
    const count = (bytes: number): void => {
      const held = (this.byTenant.get(tenant) ?? 0) + bytes;
      own += bytes;
      this.used += bytes;
      if (held === 0) this.byTenant.delete(tenant);
      else this.byTenant.set(tenant, held);
    };
    return {
      take: (bytes) => {
        const { maxSpoolSize } = this.config.current.settings;
        const [held, free] = [this.byTenant.get(tenant) ?? 0, maxSpoolSize - this.used - bytes];
        if (free >= 0 && (tenant === undefined || held === own || isWithinShare(held + bytes, free)))
          return count(bytes);
        throw (free < 0 ? overloaded : overShare)(`${formatSize(maxSpoolSize)} of uploads at once`);
      },
      give: (bytes) => count(-bytes),
    };
  }
}
