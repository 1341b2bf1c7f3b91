import { Module } from '@nestjs/common';
import { ManagementModule } from './management/management.module';

@Module({ imports: [ManagementModule] })
export class LitellmModule {}
