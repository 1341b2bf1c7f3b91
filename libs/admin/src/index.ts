export { AdminModule } from './admin.module';
export { InputPipe } from './input/input.pipe';
export { IsLabel, mustBe } from './input/rules';
export { Who } from './input/who';
export type { KeyView, KeyWithSecret } from './keys/key.dto';
export type { TeamView } from './teams/team.dto';
export type { UsageView } from './usage/usage.dto';
