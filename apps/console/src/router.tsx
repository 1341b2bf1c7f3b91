import { createBrowserRouter } from 'react-router';
import { onDemand } from './components/on-demand';
import { KeyPage } from './keys/key-page';
import { KeysPage } from './keys/keys-page';
import { ModelsPage } from './models/models-page';
import { OverviewPage } from './overview/overview-page';
import { RequestPage } from './requests/request-page';
import { RequestsPage } from './requests/requests-page';
import { ErrorPage, NotFound } from './shell/error-pages';
import { AuthGate } from './sign-in/auth-gate';
import { TeamPage } from './teams/team-page';
import { TeamsPage } from './teams/teams-page';
import { UsagePage } from './usage/usage-page';
import { UserPage } from './users/user-page';
import { UsersPage } from './users/users-page';

const pages = [
  { index: true, Component: OverviewPage },
  { path: 'requests', Component: RequestsPage },
  { path: 'requests/:id', Component: RequestPage },
  { path: 'usage', Component: UsagePage },
  { path: 'refusals', Component: onDemand(async () => (await import('./refusals/refusals-page')).RefusalsPage) },
  {
    path: 'corrections',
    Component: onDemand(async () => (await import('./corrections/corrections-page')).CorrectionsPage),
  },
  { path: 'keys', Component: KeysPage },
  { path: 'keys/:id', Component: KeyPage },
  { path: 'users', Component: UsersPage },
  { path: 'users/:id', Component: UserPage },
  { path: 'teams', Component: TeamsPage },
  { path: 'teams/:name', Component: TeamPage },
  {
    path: 'teams/:name/members/:user',
    Component: onDemand(async () => (await import('./teams/member-page')).MemberPage),
  },
  { path: 'customers', Component: onDemand(async () => (await import('./customers/customers-page')).CustomersPage) },
  { path: 'customers/show', Component: onDemand(async () => (await import('./customers/customer-page')).CustomerPage) },
  {
    path: 'organization',
    Component: onDemand(async () => (await import('./organization/organization-page')).OrganizationPage),
  },
  {
    path: 'organization/tags/:name',
    Component: onDemand(async () => (await import('./organization/tag-page')).TagPage),
  },
  {
    path: 'organization/providers/:name',
    Component: onDemand(async () => (await import('./organization/provider-budget-page')).ProviderBudgetPage),
  },
  { path: 'models', Component: ModelsPage },
  { path: 'providers', Component: onDemand(async () => (await import('./providers/providers-page')).ProvidersPage) },
  { path: 'mcp', Component: onDemand(async () => (await import('./mcp/servers-page')).McpServersPage) },
  { path: 'mcp/:name', Component: onDemand(async () => (await import('./mcp/server-page')).McpServerPage) },
  { path: 'history', Component: onDemand(async () => (await import('./history/history-page')).HistoryPage) },
  {
    path: 'connections',
    Component: onDemand(async () => (await import('./connections/connections-page')).ConnectionsPage),
  },
  {
    path: 'connections/:server',
    Component: onDemand(async () => (await import('./connections/callback-page')).ConnectionCallbackPage),
  },
  {
    path: 'playground',
    Component: onDemand(async () => (await import('./playground/playground-page')).PlaygroundPage),
  },
  { path: 'audit', Component: onDemand(async () => (await import('./audit/audit-page')).AuditPage) },
  { path: 'login', Component: onDemand(async () => (await import('./self-service/login-page')).LoginPage) },
  { path: '*', Component: NotFound },
];

export const router = createBrowserRouter(
  [{ Component: AuthGate, children: [{ ErrorBoundary: ErrorPage, children: pages }] }],
  {
    basename: '/console',
  },
);
