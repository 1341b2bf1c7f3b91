import { IsOptional, IsString } from 'class-validator';

export class OidcStart {
  /** The console page to open after signing in. */
  @IsOptional() @IsString() next?: string;
}
