import type { ReactNode } from 'react';
import type { Order, Schemas } from '../api/types';
import { Facts } from '../ui/facts';
import { Empty } from '../ui/loaded';
import { Card } from '../ui/page';
import { Status } from '../ui/status';
import { Time } from '../ui/time';

type Fulfilment = Schemas['FulfilmentView'];

const MEANINGS: Record<Fulfilment['status'], string> = {
  pending: 'Owed, and not yet delivered.',
  unknown: 'We cannot tell whether the last call took effect.',
  failed: 'Owed, and no longer being tried.',
  done: 'Delivered.',
  withheld: 'Not sent, since it is no longer owed.',
  revoked: 'Delivered, then taken back.',
  shadowed: 'Not sent: the target was in shadow mode.',
};

export function FulfilmentCard({ of: { fulfilments, targets } }: { of: Order }): ReactNode {
  return (
    <Card title="Fulfilment">
      {fulfilments.map((each) => (
        <Target key={each.target} {...each} />
      ))}
      {fulfilments.length === 0 && (
        <Empty title="Nothing is owed">
          {targets.length > 0 ? `A paid order is fulfilled at ${targets.join(', ')}.` : 'This order has no targets.'}
        </Empty>
      )}
    </Card>
  );
}

function Target({ target, status, revocation, lastAnswer, nextTryAt, fulfilledAt }: Fulfilment): ReactNode {
  return (
    <div className="padded">
      <p className="row">
        <span className="figure">{target}</span>
        <Status of={status} />
      </p>
      <p>{MEANINGS[status]}</p>
      <Facts
        of={{
          Fulfilled: fulfilledAt && <Time at={fulfilledAt} />,
          Revocation: revocation && <Status of={revocation} />,
          'Last answer': lastAnswer,
          'Next try': nextTryAt && <Time at={nextTryAt} />,
        }}
      />
    </div>
  );
}
