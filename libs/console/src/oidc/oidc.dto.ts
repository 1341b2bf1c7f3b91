import { IsOptional, IsString } from 'class-validator';

export class OidcStart {
  /** The page of the console to go on to. */
  @IsOptional() @IsString() next?: string;
}
