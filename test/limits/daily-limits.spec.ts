import { dailyLimitsContract } from '../contract/daily-limits';
import { EMBEDDED } from '../support/deployment';

describe('daily limits in memory', () => dailyLimitsContract(EMBEDDED));
