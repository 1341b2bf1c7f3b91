export { Prices, type PricedTarget, type VersionedBill } from './prices';
export { PricingModule } from './pricing.module';
