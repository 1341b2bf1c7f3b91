import { IsBoolean, IsInt, IsOptional, Min } from 'class-validator';
import { mustBe } from '@sluice/config';
import { Page } from '../paging.dto';
import { IsVersion } from '../policies/is-version';

const VERSION = mustBe('a version number');

export class EntryChangeView {
  kind!: 'provider' | 'model' | 'mcp_server' | 'drain';
  name!: string;
  change!: 'create' | 'update' | 'delete';
  /** For each field that changed, its `from` and `to`. A credential is `[redacted]` on both sides. */
  fields!: Record<string, unknown>;
}

export class VersionView {
  version!: number;
  time!: string;
  actor!: string;
  /** What made the version, such as `model.update` or `rollback to 3`. */
  action!: string;
  changes!: EntryChangeView[];
}

export class VersionPage extends Page {
  data!: VersionView[];
}

export class NewRollback {
  /** The version to return to. Version 0 is the empty catalog. */
  @IsInt(VERSION) @Min(0, VERSION) version!: number;
  /** If true, the changes are checked and returned, and not made. */
  @IsOptional() @IsBoolean(mustBe('true or false')) dry_run?: boolean;
  /** If given, the request is refused unless this is still the newest version. */
  @IsVersion() if_version?: number;
}

export class RollbackView {
  /** The newest version, afterwards. */
  version!: number;
  changes!: EntryChangeView[];
}
