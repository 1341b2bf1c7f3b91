export { GuardrailEventFilter } from './event-filter';
export { RequestGuardrails } from './request-guardrails';
export { Guardrails } from './guardrails';
export { GuardrailsModule } from './guardrails.module';
export { GuardrailLineFilter } from './line-filter';
export type { GuardrailScanner } from './guardrail-scanner';
