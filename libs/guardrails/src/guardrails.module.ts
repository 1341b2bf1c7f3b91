import { Module } from '@nestjs/common';
import { Guardrails } from './guardrails';

@Module({ providers: [Guardrails], exports: [Guardrails] })
export class GuardrailsModule {}
