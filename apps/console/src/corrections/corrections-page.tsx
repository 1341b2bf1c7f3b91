import type { ReactNode } from 'react';
import { Page } from '../components/page';
import { useMe } from '../sign-in/me';
import { AdjustmentsPanel } from './adjustments-panel';
import { RepricingsPanel } from './repricings-panel';

export function CorrectionsPage(): ReactNode {
  const { role, team } = useMe();
  return (
    <Page title="Corrections">
      {role !== 'member' && team === null && <RepricingsPanel />}
      <AdjustmentsPanel />
    </Page>
  );
}
