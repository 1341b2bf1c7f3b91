import { createBrowserRouter } from 'react-router';
import { AuditPage } from './audit/audit-page';
import { ConnectionCallbackPage } from './connections/callback-page';
import { ConnectionsPage } from './connections/connections-page';
import { CorrectionsPage } from './corrections/corrections-page';
import { CustomerPage } from './customers/customer-page';
import { CustomersPage } from './customers/customers-page';
import { HistoryPage } from './history/history-page';
import { KeyPage } from './keys/key-page';
import { KeysPage } from './keys/keys-page';
import { McpServerRoute, McpServersRoute } from './mcp/lazy-pages';
import { ModelsPage } from './models/models-page';
import { OrganizationPage } from './organization/organization-page';
import { ProviderBudgetPage } from './organization/provider-budgets';
import { TagPage } from './organization/tags';
import { OverviewPage } from './overview/overview-page';
import { PlaygroundPage } from './playground/playground-page';
import { ProvidersPage } from './providers/providers-page';
import { RefusalsPage } from './refusals/refusals-page';
import { RequestPage } from './requests/request-page';
import { RequestsPage } from './requests/requests-page';
import { LoginPage } from './self-service/login-page';
import { ErrorPage, NotFound } from './shell/error-pages';
import { AuthGate } from './sign-in/auth-gate';
import { MemberPage } from './teams/member-page';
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
  { path: 'refusals', Component: RefusalsPage },
  { path: 'corrections', Component: CorrectionsPage },
  { path: 'keys', Component: KeysPage },
  { path: 'keys/:id', Component: KeyPage },
  { path: 'users', Component: UsersPage },
  { path: 'users/:id', Component: UserPage },
  { path: 'teams', Component: TeamsPage },
  { path: 'teams/:name', Component: TeamPage },
  { path: 'teams/:name/members/:user', Component: MemberPage },
  { path: 'customers', Component: CustomersPage },
  { path: 'customers/show', Component: CustomerPage },
  { path: 'organization', Component: OrganizationPage },
  { path: 'organization/tags/:name', Component: TagPage },
  { path: 'organization/providers/:name', Component: ProviderBudgetPage },
  { path: 'models', Component: ModelsPage },
  { path: 'providers', Component: ProvidersPage },
  { path: 'mcp', Component: McpServersRoute },
  { path: 'mcp/:name', Component: McpServerRoute },
  { path: 'history', Component: HistoryPage },
  { path: 'connections', Component: ConnectionsPage },
  { path: 'connections/:server', Component: ConnectionCallbackPage },
  { path: 'playground', Component: PlaygroundPage },
  { path: 'audit', Component: AuditPage },
  { path: 'login', Component: LoginPage },
  { path: '*', Component: NotFound },
];

export const router = createBrowserRouter(
  [{ Component: AuthGate, children: [{ ErrorBoundary: ErrorPage, children: pages }] }],
  {
    basename: '/console',
  },
);
