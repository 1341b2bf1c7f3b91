import { useEffect } from 'react';
import { useLocation, useNavigate, type LinkProps, type Location } from 'react-router';

/** The pages that this tab has shown, by their position in its history. */
const trail = new Map<number, Location>();

/** Returns a breadcrumb's link. If the page was opened from its parent, the link goes back to the same place there. */
export function useParentLink(): (path: string) => Pick<LinkProps, 'to' | 'onClick'> {
  const [location, navigate] = [useLocation(), useNavigate()];
  const position = (history.state as { idx?: number } | null)?.idx ?? 0;
  useEffect(() => void trail.set(position, location), [position, location]);
  return (path) => {
    const previous = trail.get(position - 1);
    if (previous?.pathname !== path) return { to: path };
    return {
      to: path + previous.search,
      onClick: (event) => {
        if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
        event.preventDefault();
        void navigate(-1);
      },
    };
  };
}
