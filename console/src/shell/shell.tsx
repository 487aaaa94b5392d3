import { type ReactNode, useEffect, useRef } from 'react';
import { usePathname } from 'wouter/use-browser-location';
import { CaseDrawer } from '../cases/case-drawer';
import { SearchBox } from '../search/search-box';
import { useMe } from '../session/me';
import { signOut } from '../session/token';
import { Toast } from '../ui/toast';
import { Brand } from './brand';
import { Menu } from './menu';

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const { mode, name, role, timeZone } = useMe();
  const main = useRef<HTMLElement>(null);
  const pathname = usePathname();
  // As after loading a page, the keyboard and the screen reader start from the top of what is new.
  useEffect(() => {
    if (!document.querySelector('dialog[open]')) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [pathname]);

  return (
    <div className="shell" data-mode={mode}>
      <header>
        {mode === 'test' && (
          <p className="test-banner">
            <strong>Test mode.</strong> No real money is involved.
          </p>
        )}
        <div className="top-bar">
          <Brand />
          <span className="mode">{mode === 'test' ? 'Test' : 'Live'}</span>
          <SearchBox />
          <span className="user">
            {name} <span className="muted">({role})</span>
          </span>
          <button className="quiet" onClick={signOut}>
            Sign out
          </button>
        </div>
        <Menu />
      </header>
      <main ref={main} tabIndex={-1}>
        {children}
      </main>
      <footer>Times are in {timeZone}.</footer>
      <CaseDrawer />
      <Toast />
    </div>
  );
}
