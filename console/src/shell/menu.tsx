import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { countOpen, useCaseGroups } from '../api/queries';

const PAGES = { '/': 'Overview', '/queue': 'Work queue', '/reconciliation': 'Reconciliation', '/totals': 'Totals' };

export function Menu(): ReactNode {
  const [location] = useLocation();
  const open = countOpen(useCaseGroups().data ?? []);
  return (
    <nav className="menu" aria-label="Pages">
      {Object.entries(PAGES).map(([path, label]) => (
        <Link key={path} href={path} aria-current={location === path ? 'page' : undefined}>
          {label}
          {path === '/queue' && open > 0 && <span className="count">{open.toLocaleString()}</span>}
        </Link>
      ))}
    </nav>
  );
}
