import type { ByteList, ModelRules } from '@sluice/core';
import type { AttemptContext, CallPlan, Plan, TenantMemory, DialectPlan } from '../client-request';
import type { Destination } from '../destination';
import { EmbeddingsBatch, type EmbeddingsParts } from '../embeddings/embeddings-batch';
import { planAttempt } from '../plan-attempt';
import { readerFor } from '../reader-for';
import { detachedContext, type ContextFacts } from './detached-context';
import { scanNamed } from './scans';

/** The arguments of `planAttempt`, as plain data. */
export interface PlanInput {
  readonly scanName: string;
  readonly destination: Destination;
  readonly context: ContextFacts;
  readonly configured: Partial<ModelRules> | undefined;
}

/** A plan without its functions, which can be sent to another thread. */
export type DetachedPlan = Omit<DialectPlan, 'codec' | 'readResponse'> | EmbeddingsParts;

/** Plans an attempt for another thread. */
export async function planDetached(
  body: ByteList,
  input: PlanInput,
  recall: TenantMemory['recall'],
): Promise<DetachedPlan> {
  const { context } = detachedContext(input.context, recall);
  const plan = await planAttempt(scanNamed(input.scanName)(body), input.destination, context, input.configured);
  if (plan instanceof EmbeddingsBatch) return plan.parts;
  return { ...plan, codec: undefined, readResponse: undefined } as Partial<CallPlan> as DetachedPlan;
}

export function attachPlan(plan: DetachedPlan, destination: Destination, context: AttemptContext): Plan {
  if ('bodies' in plan) return new EmbeddingsBatch(plan, destination);
  // Even a body that only passes through has been copied.
  return { ...plan, rewritten: true, ...readerFor(plan.format, context) };
}
