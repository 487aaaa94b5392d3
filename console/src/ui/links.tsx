import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { hereWith, orderPath } from '../address';

export function OrderLink({ reference }: { reference: string | null }): ReactNode {
  if (reference === null) return <span className="muted">None</span>;
  return (
    <Link href={orderPath(reference)} className="reference">
      {reference}
    </Link>
  );
}

/** Opens the case over the current page. */
export function CaseLink({
  id,
  className,
  children,
}: {
  id: number;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Link href={`~${hereWith({ case: id })}`} className={className}>
      {children}
    </Link>
  );
}
