import { Module } from '@nestjs/common';
import { Prices } from './prices';

@Module({ providers: [Prices], exports: [Prices] })
export class PricingModule {}
