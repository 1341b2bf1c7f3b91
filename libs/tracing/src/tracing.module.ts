import { Module } from '@nestjs/common';
import { Tracing } from './tracing';

@Module({ providers: [Tracing], exports: [Tracing] })
export class TracingModule {}
