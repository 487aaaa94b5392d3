import type { ReactNode } from 'react';
import { useParams } from '../address';
import { useMe } from '../session/me';
import { mayReconcile } from '../session/permissions';
import { DialogButton } from '../ui/dialog';
import { Filter } from '../ui/filter';
import { Page } from '../ui/page';
import { Differences } from './differences';
import { Runs } from './runs';
import { StartForm, UploadForm } from './start-forms';

export function ReconciliationPage(): ReactNode {
  const me = useMe();
  const { source } = useParams();
  const names = me.sources.map(({ name }) => name);
  const reporting = me.sources.filter(({ takesReports }) => takesReports).map(({ name }) => name);

  return (
    <Page
      title="Reconciliation"
      aside={<Filter name="source" label="Source" any="All sources" choices={names} />}
      actions={
        mayReconcile(me) && (
          <>
            {reporting.length > 0 && (
              <DialogButton label="Upload a report">
                {(close) => <UploadForm sources={reporting} initial={source} close={close} />}
              </DialogButton>
            )}
            <DialogButton label="Reconcile now">
              {(close) => <StartForm sources={names} initial={source} close={close} />}
            </DialogButton>
          </>
        )
      }
    >
      <Differences source={source} />
      <Runs source={source} />
    </Page>
  );
}
