import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { formatSize } from '@sluice/core';
import { isWithinShare, overTenantShare, overloaded } from '@sluice/limits';
import { DataFolder } from '@sluice/storage';
import type { Call } from '../../call/call';
import { shareHolderOf } from '../../call/share-holder';
import { Spool, type DiskQuota } from './spool';
import { Upload } from './upload';

/** Receives multipart uploads. All uploads share one limit on disk space, and each tenant gets a share of that limit. */
@Injectable()
export class Uploads {
  private used = 0;
  private readonly byTenant = new Map<string | undefined, number>();

  constructor(
    private readonly folder: DataFolder,
    private readonly config: ConfigStore,
  ) {}

  /** Starts to receive the call's upload. Throws if the headers alone rule it out. */
  receive(call: Call): Upload {
    return new Upload(call, new Spool(this.folder.path, this.quotaFor(shareHolderOf(call.principal))));
  }

  /** A tenant's only upload is exempt from the tenant's share, so that an upload of the largest size can always be sent. */
  private quotaFor(tenant: string | undefined): DiskQuota {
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
        throw (free < 0 ? overloaded : overTenantShare)(`${formatSize(maxSpoolSize)} of uploads at once`);
      },
      release: (bytes) => count(-bytes),
    };
  }
}
