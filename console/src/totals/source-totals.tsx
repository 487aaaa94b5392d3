import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { hereWith } from '../address';
import type { Schemas } from '../api/types';
import { Empty } from '../ui/loaded';
import { Money } from '../ui/money';
import { Card } from '../ui/page';
import { Badge } from '../ui/status';
import { Time } from '../ui/time';

type Row = Schemas['TotalsRow'];
type Sums = Schemas['Sums'];

export const FIGURES = [
  ['capturedMinor', 'Captured'],
  ['refundedMinor', 'Refunded'],
  ['chargedBackMinor', 'Charged back'],
  ['netMinor', 'Net'],
] as const;

const SPANS_SHOWN = 3;

export function SourceTotals({
  source,
  complete,
  unread,
  rows,
}: Schemas['SourceCoverage'] & { rows: Row[] }): ReactNode {
  return (
    <Card
      title={source}
      aside={<Badge tone={complete ? 'good' : 'warn'}>{complete ? 'Complete' : 'Provider data incomplete'}</Badge>}
      actions={!complete && <Unread spans={unread} />}
    >
      {rows.length === 0 ? (
        <Empty title="No money moved that we know of" />
      ) : (
        <div className="scrolls" role="group" aria-label={`Totals of ${source}`} tabIndex={0}>
          <table className="totals">
            <thead>
              <tr>
                <th>Currency</th>
                <th>Books</th>
                {FIGURES.map(([figure, title]) => (
                  <th key={figure}>{title}</th>
                ))}
                <th>Fees</th>
              </tr>
            </thead>
            {rows.map((row) => (
              <Currency key={row.currency} {...row} />
            ))}
          </table>
        </div>
      )}
    </Card>
  );
}

function Unread({ spans }: { spans: Schemas['Span'][] }): ReactNode {
  return (
    <small>
      Not reconciled:{' '}
      {spans.slice(0, SPANS_SHOWN).map(({ from, to }, index) => (
        <span key={from}>
          {index > 0 && '; '}
          <Time at={from} /> to <Time at={to} />
        </span>
      ))}
      {spans.length > SPANS_SHOWN && `; and ${spans.length - SPANS_SHOWN} more`}
    </small>
  );
}

function Currency({ source, currency, ours, provider, difference, feesMinor, otherSystems }: Row): ReactNode {
  const differs = FIGURES.some(([figure]) => difference[figure] !== 0);
  const lines: { title: string; sums?: Sums; fees?: number }[] = [
    { title: 'Ours', sums: ours },
    { title: 'Provider’s', sums: provider, fees: feesMinor },
    { title: 'Difference', sums: differs ? difference : undefined },
    { title: 'Other systems, ours', sums: otherSystems?.ours },
    { title: 'Other systems, provider’s', sums: otherSystems?.provider },
  ].filter(({ sums }) => sums);

  return (
    <tbody>
      {lines.map(({ title, sums, fees }, index) => (
        <tr key={title} className={title === 'Difference' ? 'differs' : undefined}>
          {index === 0 && (
            <th scope="rowgroup" rowSpan={lines.length}>
              {currency}
              <small>
                <Link href={`~${hereWith({ source, currency, only: differs ? 'differing' : null })}`}>
                  {differs ? 'Trace' : 'Payments'}
                </Link>
              </small>
            </th>
          )}
          <th scope="row">{title}</th>
          {FIGURES.map(([figure]) => (
            <td key={figure}>
              <Money minor={sums?.[figure] ?? 0} currency={currency} />
            </td>
          ))}
          <td>{fees !== undefined && <Money minor={fees} currency={currency} />}</td>
        </tr>
      ))}
    </tbody>
  );
}
