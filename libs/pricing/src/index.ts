export { Prices, type PricedTarget, type VersionedBill } from './prices';
export { PricingModule } from './pricing.module';
export { CurrentBills, type RecordedAttempt, type Unrepriceable } from './current-bills';
