import { Component, type ReactNode } from 'react';
import { Notice } from '../ui/notice';

/** Without it, an answer that this page does not understand, as after an upgrade, would leave a blank screen. */
export class CrashGuard extends Component<{ children: ReactNode }, { hasCrashed: boolean }> {
  override state = { hasCrashed: false };

  static getDerivedStateFromError(): { hasCrashed: boolean } {
    return { hasCrashed: true };
  }

  override render(): ReactNode {
    if (!this.state.hasCrashed) return this.props.children;
    return (
      <main className="entrance">
        <Notice tone="bad" title="This page could not be shown">
          <p>Quittance may have been upgraded since you opened it.</p>
          <button onClick={() => location.reload()}>Reload</button>
        </Notice>
      </main>
    );
  }
}
