import { IsInt, IsNotEmpty, IsNumber, IsOptional, IsString, Max, Min } from 'class-validator';
import { IsLabel, mustBe } from '@sluice/config';

const PROMPT = mustBe('text that is not empty');
const CAP = mustBe('a whole number from 1 to 1000000');
const TEMPERATURE = mustBe('a number from 0 to 2');

export class Trial {
  @IsLabel(256) model!: string;
  @IsString(PROMPT) @IsNotEmpty(PROMPT) prompt!: string;
  @IsOptional() @IsString(mustBe('text')) system?: string;
  @IsOptional() @IsInt(CAP) @Min(1, CAP) @Max(1e6, CAP) max_tokens?: number;
  @IsOptional() @IsNumber({}, TEMPERATURE) @Min(0, TEMPERATURE) @Max(2, TEMPERATURE) temperature?: number;
  /** The team to charge, for a member who belongs to several. */
  @IsOptional() @IsLabel(64) team?: string | null;
}
