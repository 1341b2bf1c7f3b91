import { useLocation } from 'react-router';

/**
 * Identifies the current entry in the browser's history. It is the same after Back and after a change of filters, and
 * is new when a link opens the page.
 */
export function useVisit(): string {
  const { key, state } = useLocation() as { key: string; state: { visit?: string } | null };
  return state?.visit ?? key;
}
