import { IsInt, IsOptional, IsString, Max, Min } from 'class-validator';
import { mustBe } from '@sluice/config';

const LIMIT = mustBe('a whole number from 1 to 1000');

export class PageQuery {
  /** The maximum number of items on a page. */
  @IsInt(LIMIT) @Min(1, LIMIT) @Max(1000, LIMIT) limit?: number = 100;
  /** The `next_cursor` of the previous page. */
  @IsOptional() @IsString() cursor?: string;
}

export class Page {
  /** Null on the last page. */
  next_cursor!: string | null;
}
