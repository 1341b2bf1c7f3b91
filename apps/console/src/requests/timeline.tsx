import { Group } from '@mantine/core';
import { Fragment, type ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { duration } from '../format/numbers';
import { Bar, Tag, type Tone } from '../components/indicators';
import { Panel } from '../components/panel';
import { serverOf } from '../mcp/ledger-names';
import { useMe } from '../sign-in/me';
import { FAILURES, MCP_FAILURES, SKIPS } from './reasons';
import { mayReadContent, useContent } from './use-content';

/**
 * Shows a request's attempts in order. The ledger has each attempt's duration but not its start, so all the time
 * outside attempts is shown as one row at the end.
 */
export function Timeline({ request }: { readonly request: Schemas['RequestView'] }): ReactNode {
  const { attempts, skipped } = request;
  const me = useMe();
  const hasWithheld = attempts.some(({ provider_message_withheld }) => provider_message_withheld);
  const logged = useContent(request.id, hasWithheld && mayReadContent(me, request)).data?.provider_messages;
  const elapsedBefore = (index: number): number =>
    attempts.slice(0, index).reduce((sum, { duration_ms }) => sum + duration_ms, 0);
  const attemptsMs = elapsedBefore(attempts.length);
  const total = Math.max(request.duration_ms, attemptsMs);
  const span = (start: number, ms: number, tone?: Tone): ReactNode => (
    <>
      <Bar start={start / total} share={ms / total} tone={tone} />
      <span>{duration(ms)}</span>
    </>
  );
  const skipsAfter = (attemptCount: number): ReactNode =>
    skipped
      .filter(({ after_attempts }) => after_attempts === attemptCount)
      .map((skip, i) => (
        <Step
          key={i}
          target={skip}
          tag={<Tag>Skipped</Tag>}
          note={skip.detail?.replace(/^No target of this model takes/, 'It does not take') ?? SKIPS[skip.reason]}
        />
      ));
  return (
    <Panel title="Timeline" flush>
      <div role="list">
        {skipsAfter(0)}
        {attempts.map((attempt, i) => {
          const tone = attempt.outcome === 'ok' ? 'good' : attempt.outcome === 'cancelled' ? 'plain' : 'bad';
          const label = { good: 'Answered', plain: 'Cancelled', bad: 'Failed' }[tone];
          return (
            <Fragment key={i}>
              <Step
                target={attempt}
                tag={<Tag tone={tone}>{label}</Tag>}
                note={noteOn(attempt, i)}
                message={messageOf(attempt, logged?.find((one) => one.attempt === i)?.message)}
              >
                {span(elapsedBefore(i), attempt.duration_ms, tone)}
              </Step>
              {skipsAfter(i + 1)}
            </Fragment>
          );
        })}
        <div className="step" role="listitem">
          <span className="dim">
            {request.cache === 'hit'
              ? 'Served from the cache'
              : request.endpoint === 'mcp'
                ? 'The rest: receiving, checks and queues'
                : 'The rest: receiving, checks, queues and waits between attempts'}
          </span>
          {span(attemptsMs, total - attemptsMs, 'plain')}
        </div>
      </div>
    </Panel>
  );
}

interface StepProps {
  readonly target: { readonly provider: string; readonly model: string };
  readonly tag: ReactNode;
  readonly note: string;
  readonly message?: string;
  readonly children?: ReactNode;
}

function Step({ target, tag, note, message, children }: StepProps): ReactNode {
  return (
    <div className="step" role="listitem">
      <div>
        <Group gap="2px 8px">
          <span className="strong">{target.provider}</span>
          <code>{target.model}</code>
          {tag}
        </Group>
        <p className="dim small">{note}</p>
        {message && <p className="small wrap">{message}</p>}
      </div>
      {children}
    </div>
  );
}

/** `logged` is the attempt's message from the request's logged content. */
function messageOf(attempt: Schemas['AttemptView'], logged: string | undefined): string | undefined {
  const said = attempt.provider_message ?? logged;
  if (said !== undefined) return `It said: ${said}`;
  const onlyAsContent = 'so it is kept only for teams that log content, and shown only to those who may read that.';
  if (attempt.provider_message_withheld) return `The provider's message could quote the prompt, ${onlyAsContent}`;
  if (attempt.error_code === 'tool_error' || attempt.error_code === 'mcp_error')
    return `The server's message is the call's result, ${onlyAsContent}`;
  return undefined;
}

function noteOn(
  { provider, outcome, status, error_code, provider_request_id, repairs }: Schemas['AttemptView'],
  index: number,
): string {
  const isMcp = serverOf(provider) !== undefined;
  const parts = [
    isMcp ? 'Never retried' : `Attempt ${index + 1}`,
    status && `HTTP ${status}`,
    (isMcp ? MCP_FAILURES.get(outcome) : undefined) ?? FAILURES.get(outcome),
    error_code,
    repairs && `Repaired: ${repairs.join(', ')}`,
    provider_request_id,
  ];
  return parts.filter(Boolean).join(' · ');
}
