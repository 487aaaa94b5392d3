import type { ReactNode } from 'react';
import type { Schemas } from '../api/types';
import { OrderLink } from '../ui/links';
import { Age } from '../ui/time';

export function Today({ today, days, oldestWaiting }: Schemas['Overview']): ReactNode {
  const yesterday = days.at(-2);
  return (
    <dl className="card stats">
      <div>
        <dt>Paid today</dt>
        <dd className="figure">{today.paid.toLocaleString()}</dd>
        <dd className="muted">{yesterday?.paid.toLocaleString()} yesterday</dd>
      </div>
      <div>
        <dt>Fulfilled today</dt>
        <dd className="figure">{today.fulfilled.toLocaleString()}</dd>
        <dd className="muted">{yesterday?.fulfilled.toLocaleString()} yesterday</dd>
      </div>
      <div>
        <dt>Oldest order still waiting</dt>
        <dd className="figure">{oldestWaiting ? <Age of={oldestWaiting.owedSince} suffix="" /> : 'None'}</dd>
        <dd className="muted">
          {oldestWaiting ? (
            <>
              <OrderLink reference={oldestWaiting.orderReference} />, at {oldestWaiting.target}
            </>
          ) : (
            'No fulfilment is owed'
          )}
        </dd>
      </div>
    </dl>
  );
}
