import type { ReactNode } from 'react';
import type { Case } from '../api/types';
import { Money } from '../ui/money';
import { labelOf } from '../words';

const AMOUNTS = {
  capturedMinor: 'captured',
  refundedMinor: 'refunded',
  refundPendingMinor: 'being refunded',
  refundFailedMinor: 'in failed refunds',
  chargedBackMinor: 'charged back',
};
type Amount = keyof typeof AMOUNTS;

/** Null where that side does not know the payment. */
type Side = (Record<Amount, number> & { state: string; currency: string | null; dispute: string | null }) | null;

/** The `details` of a `reconciliation_difference`, which the OpenAPI document leaves open. */
export function differenceOf({ details }: Case): { kind: string; ours: Side; provider: Side } {
  return details as ReturnType<typeof differenceOf>;
}

function amountsIn(...sides: Side[]): Amount[] {
  return (Object.keys(AMOUNTS) as Amount[]).filter((amount) => sides.some((side) => side?.[amount]));
}

export function SideInBrief({ of }: { of: Side }): ReactNode {
  if (!of) return <span className="muted">No such payment</span>;
  return (
    <>
      {of.capturedMinor === 0 && <div>{labelOf(of.state)}</div>}
      {amountsIn(of).map((amount) => (
        <div key={amount}>
          <Money minor={of[amount]} currency={of.currency} /> {AMOUNTS[amount]}
        </div>
      ))}
      {of.dispute && <div>Dispute: {of.dispute}</div>}
    </>
  );
}

export function DifferenceFigures({ of }: { of: Case }): ReactNode {
  const { ours, provider } = differenceOf(of);
  const row = (label: string, figure: keyof NonNullable<Side>, show: (side: Side) => ReactNode): ReactNode => (
    <tr key={figure} className={ours?.[figure] === provider?.[figure] ? undefined : 'differs'}>
      <th scope="row">{label}</th>
      <td>{show(ours)}</td>
      <td>{show(provider)}</td>
    </tr>
  );
  return (
    <table className="figures">
      <thead>
        <tr>
          <td />
          <th>Ours</th>
          <th>At {of.source}</th>
        </tr>
      </thead>
      <tbody>
        {row('State', 'state', (side) => (side ? labelOf(side.state) : 'No such payment'))}
        {amountsIn(ours, provider).map((amount) =>
          row(labelOf(AMOUNTS[amount]), amount, (side) => (
            <Money minor={side?.[amount] ?? 0} currency={side?.currency ?? null} />
          )),
        )}
        {(ours?.dispute ?? provider?.dispute) && row('Dispute', 'dispute', (side) => labelOf(side?.dispute ?? 'none'))}
      </tbody>
    </table>
  );
}
