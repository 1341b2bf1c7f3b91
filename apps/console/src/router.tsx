import { lazy, type ComponentType } from 'react';
import { createBrowserRouter } from 'react-router';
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

/** A rarely used page is fetched when it is first opened. */
function page(load: () => Promise<ComponentType>): ComponentType {
  return lazy(async () => ({ default: await load() }));
}

const pages = [
  { index: true, Component: OverviewPage },
  { path: 'requests', Component: RequestsPage },
  { path: 'requests/:id', Component: RequestPage },
  { path: 'usage', Component: UsagePage },
  { path: 'refusals', Component: page(async () => (await import('./refusals/refusals-page')).RefusalsPage) },
  {
    path: 'corrections',
    Component: page(async () => (await import('./corrections/corrections-page')).CorrectionsPage),
  },
  { path: 'keys', Component: KeysPage },
  { path: 'keys/:id', Component: KeyPage },
  { path: 'users', Component: UsersPage },
  { path: 'users/:id', Component: UserPage },
  { path: 'teams', Component: TeamsPage },
  { path: 'teams/:name', Component: TeamPage },
  { path: 'teams/:name/members/:user', Component: page(async () => (await import('./teams/member-page')).MemberPage) },
  { path: 'customers', Component: page(async () => (await import('./customers/customers-page')).CustomersPage) },
  { path: 'customers/show', Component: page(async () => (await import('./customers/customer-page')).CustomerPage) },
  {
    path: 'organization',
    Component: page(async () => (await import('./organization/organization-page')).OrganizationPage),
  },
  { path: 'organization/tags/:name', Component: page(async () => (await import('./organization/tags')).TagPage) },
  {
    path: 'organization/providers/:name',
    Component: page(async () => (await import('./organization/provider-budgets')).ProviderBudgetPage),
  },
  { path: 'models', Component: ModelsPage },
  { path: 'providers', Component: page(async () => (await import('./providers/providers-page')).ProvidersPage) },
  { path: 'mcp', Component: page(async () => (await import('./mcp/servers-page')).McpServersPage) },
  { path: 'mcp/:name', Component: page(async () => (await import('./mcp/server-page')).McpServerPage) },
  { path: 'history', Component: page(async () => (await import('./history/history-page')).HistoryPage) },
  {
    path: 'connections',
    Component: page(async () => (await import('./connections/connections-page')).ConnectionsPage),
  },
  {
    path: 'connections/:server',
    Component: page(async () => (await import('./connections/callback-page')).ConnectionCallbackPage),
  },
  { path: 'playground', Component: page(async () => (await import('./playground/playground-page')).PlaygroundPage) },
  { path: 'audit', Component: page(async () => (await import('./audit/audit-page')).AuditPage) },
  { path: 'login', Component: page(async () => (await import('./self-service/login-page')).LoginPage) },
  { path: '*', Component: NotFound },
];

export const router = createBrowserRouter(
  [{ Component: AuthGate, children: [{ ErrorBoundary: ErrorPage, children: pages }] }],
  {
    basename: '/console',
  },
);
