export { EventScreen } from './event-screen';
export { Guard } from './guard';
export { Guardrails } from './guardrails';
export { GuardrailsModule } from './guardrails.module';
export { LineScreen } from './line-screen';
export type { GuardContext, Screen } from './screen';
