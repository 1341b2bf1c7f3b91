import { SetMetadata } from '@nestjs/common';
import { IsObject, IsOptional } from 'class-validator';
import { IsLabel, OPEN_FIELDS, mustBe } from '@sluice/config';
import { EntryCondition, EntryView } from '../catalog/entry.dto';
import { Page } from '../paging.dto';

@SetMetadata(OPEN_FIELDS, true)
export class NewMcpServer {
  @IsLabel(32) name!: string;
}

/** A field that is left out is kept, and null removes one. `[redacted]` keeps a credential. */
@SetMetadata(OPEN_FIELDS, true)
export class McpServerChange extends EntryCondition {}

export class McpServerView extends EntryView {
  /** False for a stored server that has a `problem`. */
  served!: boolean;
  description!: string | null;
  /** The URL in use, without its query. For admins only. */
  url!: string | null;
  /** How the gateway gets the server's tokens. With `user`, each user connects their own account. */
  oauth!: 'client-credentials' | 'user' | null;
}

export class McpServerPage extends Page {
  data!: McpServerView[];
}

export class McpServerTest {
  /** The server to test. Without a name, `definition` describes a new server. */
  @IsOptional() @IsLabel(32) name?: string;
  /** A new server's fields, or changes to those of the named one. Nothing is saved. */
  @IsOptional() @IsObject(mustBe('an object')) definition?: Record<string, unknown>;
}

/** The name and the description are the server's own text. */
export class McpToolView {
  /** Cut to 200 characters. */
  name!: string;
  /** Cut to 1,000 characters. */
  description!: string | null;
  /** True if the server's `tools` or `hidden_tools` keeps everyone from listing and calling the tool. */
  hidden!: boolean;
  /** The price of one call. */
  price_usd!: number;
}

export class McpServerTestView {
  /** True if the server listed its tools. */
  ok!: boolean;
  error!: string | null;
  error_code!: string | null;
  /** The revision of the protocol in which the gateway speaks to the server, such as `2026-07-28`. */
  revision!: string | null;
  /** The first 2,000 tools. Null if the test failed. */
  tools!: McpToolView[] | null;
  /** The number of tools that the server lists. */
  tool_count!: number | null;
  duration_ms!: number;
}
