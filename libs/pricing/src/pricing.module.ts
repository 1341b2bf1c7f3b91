import { Module } from '@nestjs/common';
import { CurrentBills } from './current-bills';
import { Prices } from './prices';

@Module({ providers: [CurrentBills, Prices], exports: [CurrentBills, Prices] })
export class PricingModule {}
