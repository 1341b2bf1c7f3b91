import { createBrowserRouter } from 'react-router';
import { AuditPage } from './audit/audit-page';
import { KeyPage } from './keys/key-page';
import { KeysPage } from './keys/keys-page';
import { ModelsPage } from './models/models-page';
import { OverviewPage } from './overview/overview-page';
import { PlaygroundPage } from './playground/playground-page';
import { RequestPage } from './requests/request-page';
import { RequestsPage } from './requests/requests-page';
import { ErrorPage, NotFound } from './shell/error-pages';
import { AuthGate } from './sign-in/auth-gate';
import { TeamPage } from './teams/team-page';
import { TeamsPage } from './teams/teams-page';
import { UsagePage } from './usage/usage-page';

const pages = [
  { index: true, Component: OverviewPage },
  { path: 'requests', Component: RequestsPage },
  { path: 'requests/:id', Component: RequestPage },
  { path: 'usage', Component: UsagePage },
  { path: 'keys', Component: KeysPage },
  { path: 'keys/:id', Component: KeyPage },
  { path: 'teams', Component: TeamsPage },
  { path: 'teams/:name', Component: TeamPage },
  { path: 'models', Component: ModelsPage },
  { path: 'playground', Component: PlaygroundPage },
  { path: 'audit', Component: AuditPage },
  { path: '*', Component: NotFound },
];

export const router = createBrowserRouter(
  [{ Component: AuthGate, children: [{ ErrorBoundary: ErrorPage, children: pages }] }],
  {
    basename: '/console',
  },
);
