export { TokenEstimator } from './token-estimator';
export { TokensModule } from './tokens.module';
