export { AdminModule } from './admin.module';
export { InputPipe, parseBody } from './input/input.pipe';
export type { KeyView, KeyWithSecret } from './keys/key.dto';
export type { TeamView } from './teams/team.dto';
export { CompleteUntil } from './usage/complete-until';
export type { UsageView } from './usage/usage.dto';
