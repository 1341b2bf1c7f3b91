import {
  Activity,
  Boxes,
  Building2,
  ChartColumn,
  Contact,
  FlaskConical,
  Gauge,
  History,
  KeyRound,
  Link2,
  Plug,
  Scale,
  ScrollText,
  User,
  Users,
  Wrench,
} from 'lucide-react';
import { Suspense, useEffect, useRef, type ReactNode } from 'react';
import { NavLink, Outlet, ScrollRestoration, useLocation } from 'react-router';
import { Loading } from '../components/states';
import { PlaygroundState } from '../playground/playground-state';
import { mayOpen, useMe } from '../sign-in/me';
import { AccountMenu } from './account-menu';
import { NotInRole } from './error-pages';
import mark from './mark.svg';

const PAGES = [
  ['/', 'Overview', Gauge],
  ['/requests', 'Requests', Activity],
  ['/usage', 'Usage', ChartColumn],
  ['/corrections', 'Corrections', Scale],
  ['/keys', 'Keys', KeyRound],
  ['/users', 'Users', User],
  ['/teams', 'Teams', Users],
  ['/customers', 'Customers', Contact],
  ['/organization', 'Organization', Building2],
  ['/models', 'Models', Boxes],
  ['/providers', 'Providers', Plug],
  ['/mcp', 'MCP servers', Wrench],
  ['/history', 'History', History],
  ['/connections', 'Connections', Link2],
  ['/playground', 'Playground', FlaskConical],
  ['/audit', 'Audit', ScrollText],
] as const;

export function Shell(): ReactNode {
  const me = useMe();
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(pathname);
  // Focus moves to the main content after navigation, so that the keyboard and screen readers start at the top.
  useEffect(() => {
    if (shown.current !== pathname) main.current?.focus({ preventScroll: true });
    shown.current = pathname;
  }, [pathname]);
  return (
    <div className="shell">
      <header className="side">
        <a className="skip" href="#main" onClick={(event) => (event.preventDefault(), main.current?.focus())}>
          Skip to the page
        </a>
        <div className="brand">
          <img src={mark} alt="" width={22} height={22} />
          Sluice
        </div>
        <nav className="nav" aria-label="Pages">
          {PAGES.filter(([to]) => mayOpen(me, to)).map(([to, title, Icon]) => (
            <NavLink key={to} to={to} end={to === '/'}>
              <Icon size={15} aria-hidden />
              {title}
            </NavLink>
          ))}
        </nav>
        <AccountMenu />
      </header>
      <main id="main" className="main" ref={main} tabIndex={-1}>
        <PlaygroundState>
          <Suspense key={pathname} fallback={<Loading />}>
            {mayOpen(me, pathname) ? <Outlet /> : <NotInRole />}
          </Suspense>
        </PlaygroundState>
      </main>
      <ScrollRestoration />
    </div>
  );
}
