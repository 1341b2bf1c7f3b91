import { IsOptional, IsString, MaxLength } from 'class-validator';
import { Page, PageQuery } from '@sluice/admin';

export class McpConnectionQuery extends PageQuery {
  /** Only the connections to the server with this name. */
  @IsOptional() @IsString() server?: string;
  /** Only the connections of the user with this id. */
  @IsOptional() @IsString() user?: string;
}

export class McpConnectionView {
  server!: string;
  user_id!: string;
  email!: string | null;
  /** With `expired`, the user must connect again. */
  status!: 'connected' | 'expired';
  connected_at!: string;
}

export class McpConnectionPage extends Page {
  data!: McpConnectionView[];
}

export class OwnMcpConnection {
  server!: string;
  description!: string | null;
  status!: 'connected' | 'expired' | 'not_connected';
  connected_at!: string | null;
}

export class OwnMcpConnectionList {
  data!: OwnMcpConnection[];
}

export class McpAuthorization {
  /** The authorization server's page, to send the browser to. */
  authorization_url!: string;
}

/** The parameters with which the authorization server sent the browser back. */
export class McpAuthorizationResponse {
  @IsString() @MaxLength(200) state!: string;
  @IsOptional() @IsString() @MaxLength(8192) code?: string;
  @IsOptional() @IsString() @MaxLength(2048) iss?: string;
  @IsOptional() @IsString() @MaxLength(200) error?: string;
}

export class McpDisconnection {
  /** True if the authorization server confirmed that it revoked the tokens. The gateway has deleted them either way. */
  revoked!: boolean;
}
