export { EventScreen } from './event-filter';
export { Guard } from './guard';
export { Guardrails } from './guardrails';
export { GuardrailsModule } from './guardrails.module';
export { LineScreen } from './line-filter';
export type { GuardContext, Screen } from './guardrail-scanner';
