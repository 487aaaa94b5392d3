import type { ReactNode } from 'react';
import type { Order } from '../api/types';
import { Facts } from '../ui/facts';
import { Money } from '../ui/money';
import { Card } from '../ui/page';
import { Status } from '../ui/status';
import { Time } from '../ui/time';

export function MoneyCard({ of }: { of: Order }): ReactNode {
  const { currency, refundedMinor, paidAt } = of;
  return (
    <Card title="Money">
      <div className="padded">
        <p className="row">
          <span className="figure">
            <Money minor={of.amountMinor} currency={currency} />
          </span>
          <span className="muted">
            {currency}
            {of.amountBasis === 'subtotal' && ', subtotal'}
          </span>
          <Status of={of.financialStatus} />
        </p>
        <Facts
          of={{
            Captured: <Money minor={of.capturedMinor} currency={currency} />,
            Refunded: refundedMinor > 0 && <Money minor={refundedMinor} currency={currency} />,
            Registered: <Time at={of.registeredAt} />,
            'Paid at': paidAt && <Time at={paidAt} />,
          }}
        />
      </div>
    </Card>
  );
}
