import { malformedResponse, type GatewayError } from '@sluice/core';
import type { AttemptContext, TenantMemory } from '../client-request';
import type { ErrorReport } from '../errors/error-report';

/** The part of an attempt's context that is plain data. */
export type ContextFacts = Pick<AttemptContext, 'request' | 'clientHeaders' | 'maxResponseSize' | 'filterFallsBack'>;

/** A call that a codec has made on a detached context, to be repeated on the real one. */
export type Effect =
  | readonly ['issued', ...Parameters<AttemptContext['issued']>]
  | readonly ['made', ...Parameters<AttemptContext['made']>]
  | readonly ['remember', ...Parameters<TenantMemory['remember']>];

/** Stands in for an attempt's context on another thread. */
export interface DetachedContext {
  readonly context: AttemptContext;
  readonly effects: readonly Effect[];
  /** The report behind each error that `classifyError` has returned. Only the real context can classify a report. */
  readonly reports: ReadonlyMap<GatewayError, ErrorReport>;
}

export function contextFactsOf({
  request,
  clientHeaders,
  maxResponseSize,
  filterFallsBack,
}: AttemptContext): ContextFacts {
  return { request: { id: request.id, time: request.time }, clientHeaders, maxResponseSize, filterFallsBack };
}

export function detachedContext(facts: ContextFacts, recall: TenantMemory['recall']): DetachedContext {
  const effects: Effect[] = [];
  const reports = new Map<GatewayError, ErrorReport>();
  const context: AttemptContext = {
    ...facts,
    memory: { recall, remember: (...args) => void effects.push(['remember', ...args]) },
    issued: (...args) => void effects.push(['issued', ...args]),
    made: (...args) => void effects.push(['made', ...args]),
    classifyError(report) {
      const error = malformedResponse('reports an error');
      reports.set(error, report);
      return error;
    },
  };
  return { context, effects, reports };
}

export function applyEffect(effect: Effect, context: AttemptContext): void {
  if (effect[0] === 'issued') context.issued(effect[1]);
  else if (effect[0] === 'made') context.made(effect[1], effect[2], effect[3]);
  else context.memory.remember(effect[1], effect[2]);
}
