import { Button, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useModels } from '../api/lists';
import { Snippets } from '../keys/snippets';
import { Notice, Status } from '../components/indicators';
import { Panel } from '../components/panel';
import { useMe } from '../sign-in/me';

export function FirstRun(): ReactNode {
  const { role } = useMe();
  const mayManage = role !== 'viewer';
  const models = useModels().data;
  const hasOnlyDemo = models?.every(({ targets }) => targets.every(({ provider }) => provider === 'demo'));
  const waiting = (
    <span className="dim small">
      <Status tone="info">Waiting for a request</Status>
    </span>
  );
  return (
    <div style={{ maxWidth: '48rem' }}>
      <Panel title="Make your first call" aside={waiting}>
        <Stack gap={14}>
          {role === 'admin' && hasOnlyDemo && (
            <Notice tone="info">
              <Group gap={8} justify="space-between">
                {models?.length ? 'Only the demo is served, and its responses are made up.' : 'No model is served yet.'}
                <Button component={Link} to="/providers?dialog=new" variant="default">
                  Add a provider
                </Button>
              </Group>
            </Notice>
          )}
          <p className="dim">
            {mayManage ? 'Create a key' : 'Ask an admin for a key'}, put it in <code>SLUICE_API_KEY</code>, and run one
            of these. This page then shows traffic, latency and spend.
          </p>
          {mayManage && (
            <Group gap={8}>
              <Button component={Link} to="/keys?dialog=new">
                Create a key
              </Button>
              <Button component={Link} to="/playground" variant="default">
                Try the playground
              </Button>
            </Group>
          )}
          <Snippets />
        </Stack>
      </Panel>
    </div>
  );
}
