import { Module } from '@nestjs/common';
import { ModelUpdates } from './model-updates';

@Module({ providers: [ModelUpdates], exports: [ModelUpdates] })
export class ModelUpdatesModule {}
