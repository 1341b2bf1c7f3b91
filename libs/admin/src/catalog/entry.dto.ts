import { SetMetadata } from '@nestjs/common';
import { IsLabel, OPEN_FIELDS } from '@sluice/config';
import { IsVersion } from '../policies/is-version';

export class EntryCondition {
  /** If given, the request is refused unless this is still the entry's `version`. */
  @IsVersion() if_version?: number;
}

@SetMetadata(OPEN_FIELDS, true)
export class NewProvider {
  @IsLabel(64) name!: string;
}

/** A field that is left out is kept, and null removes one. `[redacted]` keeps a credential. */
@SetMetadata(OPEN_FIELDS, true)
export class ProviderChange extends EntryCondition {}

@SetMetadata(OPEN_FIELDS, true)
export class NewModel {
  @IsLabel(256) name!: string;
}

/** A field that is left out is kept, and null removes one. */
@SetMetadata(OPEN_FIELDS, true)
export class ModelChange extends EntryCondition {}

/** Where a provider, a model or an MCP server comes from. */
export class EntryView {
  name!: string;
  /** What the config declares is read-only. */
  source!: 'config' | 'database';
  /** The version of the catalog that last changed a stored entry. */
  version!: number | null;
  /** Why the replica that responded cannot fully serve the stored entry of this name. */
  problem!: string | null;
  /** A stored entry's fields as the config file would have them, with `[redacted]` for each credential. For admins only. */
  definition!: Record<string, unknown> | null;
}
