import { Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { Tag, Tags } from '../components/indicators';
import { Panel } from '../components/panel';

const TONES = { blocked: 'bad', failed: 'bad', redacted: 'warn', injected: 'info', recorded: 'plain' } as const;

/** Shows what the gateway changed in a request or its response: guardrail results and dropped fields. */
export function GatewayChanges({
  request: { guardrails, dropped, endpoint },
}: {
  readonly request: Schemas['RequestView'];
}): ReactNode {
  const isMcp = endpoint === 'mcp';
  const [inInput, inOutput] = isMcp ? ['In the call', 'In the result'] : ['In the prompt', 'In the response'];
  return (
    <div className={isMcp ? undefined : 'grid pair'}>
      <Panel title="Guardrails">
        <Stack gap={8}>
          {guardrails.length === 0 && <p className="dim">No guardrail found or changed anything.</p>}
          {guardrails.map(({ name, on, outcome, found }, i) => (
            <Group key={i} gap={8}>
              <span className="strong">{name}</span>
              <Tag tone={TONES[outcome]}>{outcome}</Tag>
              <span className="dim wrap">
                {[
                  on === 'input' ? inInput : inOutput,
                  ...Object.entries(found).map(([kind, times]) => `${kind} × ${String(times)}`),
                ].join(' · ')}
              </span>
            </Group>
          ))}
        </Stack>
      </Panel>
      {!isMcp && (
        <Panel title="Dropped in translation">
          {dropped.length === 0 ? <p className="dim">Nothing.</p> : <Tags names={dropped} />}
        </Panel>
      )}
    </div>
  );
}
