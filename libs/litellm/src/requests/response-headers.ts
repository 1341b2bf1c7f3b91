import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import { Spending } from '@sluice/budgets';
import { formatUsd, limitAt, type GatewayError } from '@sluice/core';
import { headerText, type Call } from '@sluice/inference';
import { DeploymentIndex, type IndexedDeployment } from '../deployments/deployment-index';
import { LITELLM_VERSION } from '../names';

/** Writes the `x-litellm-*` response headers. Each method appends alternating names and values to `headers`. */
@Injectable()
export class LitellmResponseHeaders {
  constructor(
    private readonly deployments: DeploymentIndex,
    private readonly spending: Spending,
  ) {}

  add(call: Call, headers: string[]): void {
    const { record } = call;
    const served = call.response.servedBy;
    headers.push('x-litellm-call-id', record.id, 'x-litellm-version', LITELLM_VERSION);
    if (record.error !== undefined) addLimit(record.error, headers);
    if (record.keyId !== undefined) this.addKey(call, call.principal, headers);
    const listing = served && this.deployments.find(record.configuredModel, served.provider, served.model);
    if (listing !== undefined) this.addTarget(call, listing, headers);
    const elapsed = record.durationMs || performance.now() - call.deadlines.startedAt;
    headers.push('x-litellm-response-duration-ms', elapsed.toFixed(3));
    if (record.overheadMs !== undefined) headers.push('x-litellm-overhead-duration-ms', record.overheadMs.toFixed(3));
    if (record.cost !== undefined && !record.stream) headers.push('x-litellm-response-cost', formatUsd(record.cost));
    // Scripts treat this header as the sign of a cache hit. The real key would reveal what other clients have asked.
    if (record.details?.cache === 'hit') headers.push('x-litellm-cache-key', record.id);
  }

  private addTarget(
    { record, response: { servedBy: served }, deadlines }: Call,
    listing: IndexedDeployment,
    headers: string[],
  ): void {
    const { model, params, id, apiBase } = listing;
    const earlier = record.attempts
      .slice(0, Math.max((served?.attempts ?? 0) - 1, 0))
      .map((attempt) => this.deployments.find(record.configuredModel, attempt.provider, attempt.model)?.model.name);
    const fallbacks = new Set([record.configuredModel, ...earlier, model.name]).size - 1;
    const group = model.name === record.configuredModel ? (record.model as string) : model.name;
    const timeout = deadlines.attemptTimeoutMs ?? (record.stream ? model.firstTokenTimeout : model.answerTimeout);
    headers.push('x-litellm-model-id', headerText(id), 'x-litellm-model-group', headerText(group));
    headers.push('x-litellm-model-name', headerText(params.model), 'x-litellm-model-api-base', headerText(apiBase));
    headers.push('x-litellm-attempted-retries', `${earlier.filter((name) => name === model.name).length}`);
    headers.push('x-litellm-attempted-fallbacks', `${fallbacks}`);
    if (timeout !== undefined) headers.push('x-litellm-timeout', `${timeout / 1000}`);
  }

  private addKey({ record, reservation }: Call, { limited, budgets }: Principal, headers: string[]): void {
    const { rpm, tpm } = limited.find(({ kind }) => kind === 'key')?.policy.limits ?? {};
    if (rpm !== undefined) headers.push('x-litellm-key-rpm-limit', `${rpm}`);
    if (tpm !== undefined) headers.push('x-litellm-key-tpm-limit', `${tpm}`);
    const ofKey = budgets.find(({ owner }) => owner.kind === 'key');
    if (ofKey === undefined) return;
    headers.push('x-litellm-key-max-budget', formatUsd(limitAt(ofKey.budget, record.time)));
    const spent = this.spending.lastKnownSpend(ofKey, reservation.admission?.spentOf(ofKey) ?? 0);
    if (spent !== undefined) headers.push('x-litellm-key-spend', formatUsd(spent + record.knownCost));
  }
}

function addLimit({ exceededLimit, retryAfterMs }: GatewayError, headers: string[]): void {
  if (exceededLimit === undefined || retryAfterMs === undefined) return;
  headers.push('rate_limit_type', exceededLimit === 'concurrency' ? 'max_parallel_requests' : exceededLimit);
  headers.push('reset_at', `${new Date(Date.now() + retryAfterMs).toISOString().slice(0, 19).replace('T', ' ')} UTC`);
}
