export { BudgetsModule } from './budgets.module';
export { DailyLimits } from './daily-limits';
export { JobHolds, holdersOfJob, type CostHold, type JobHoldSource, type TokenHold } from './job-holds';
export { Spending } from './spending';
