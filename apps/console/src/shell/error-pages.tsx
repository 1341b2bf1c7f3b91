import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';

const HOME = (
  <Button component={Link} to="/" variant="default">
    Go to the overview
  </Button>
);

export function NotInRole(): ReactNode {
  return (
    <Page title="Not available">
      <Panel>
        <Empty title="Your role has no such page" action={HOME} />
      </Panel>
    </Page>
  );
}

export function NotFound(): ReactNode {
  return (
    <Page title="Not found">
      <Panel>
        <Empty title="The console has no such page" action={HOME} />
      </Panel>
    </Page>
  );
}

export function ErrorPage(): ReactNode {
  return (
    <Page title="Something went wrong">
      <Panel>
        <Empty title="This page could not be shown" action={<Button onClick={() => location.reload()}>Reload</Button>}>
          The gateway may have been upgraded since it was opened.
        </Empty>
      </Panel>
    </Page>
  );
}
