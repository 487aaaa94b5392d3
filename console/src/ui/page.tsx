import { type ReactNode, use, useEffect, useId } from 'react';
import { MeContext } from '../session/me';

interface Props {
  title: string;
  /** Shown after the title. */
  aside?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, aside, actions, children }: Props): ReactNode {
  useTitle(title);
  return (
    <div className="stack">
      <div className="heading">
        <h1>{title}</h1>
        {aside}
        {actions && <div className="row actions">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Card({ title, aside, actions, children }: Props): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <div className="heading">
        <h2 id={id}>{title}</h2>
        {aside}
        {actions && <div className="row actions">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export function useTitle(title: string): void {
  const prefix = use(MeContext)?.mode === 'test' ? '[Test] ' : '';
  useEffect(() => {
    document.title = `${prefix}${title} · Quittance`;
  }, [prefix, title]);
}
