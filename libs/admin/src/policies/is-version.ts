import { applyDecorators } from '@nestjs/common';
import { IsInt, IsOptional } from 'class-validator';
import { mustBe } from '@sluice/config';

export function IsVersion(): PropertyDecorator {
  return applyDecorators(IsOptional(), IsInt(mustBe('a version number')));
}
