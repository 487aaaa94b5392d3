import type { ReactNode } from 'react';
import type { Schemas } from '../api/types';
import { Empty } from '../ui/loaded';
import { Card } from '../ui/page';

const DATE = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const COMPACT = new Intl.NumberFormat(undefined, { notation: 'compact' });

export function DaysChart({ days }: { days: Schemas['DayFigures'][] }): ReactNode {
  const most = Math.max(...days.flatMap(({ paid, fulfilled }) => [paid, fulfilled]));
  const top = roundUp(most);
  return (
    <Card
      title={`Orders, last ${days.length} days`}
      actions={
        <>
          <span className="legend paid">Paid</span>
          <span className="legend fulfilled">Fulfilled</span>
        </>
      }
    >
      {most === 0 ? (
        <Empty title="No paid orders in these days" />
      ) : (
        <div className="chart">
          <div className="scale" aria-hidden>
            {[top, top / 2, 0].map((value) => (
              <span key={value}>{COMPACT.format(value)}</span>
            ))}
          </div>
          {days.map(({ date, paid, fulfilled }) => {
            const day = DATE.format(new Date(date));
            const label = `${day}: ${paid.toLocaleString()} paid, ${fulfilled.toLocaleString()} fulfilled`;
            return (
              <div key={date} className="bars" role="img" aria-label={label} title={label} data-day={day}>
                <span className="paid" style={{ height: `${(100 * paid) / top}%` }} />
                <span className="fulfilled" style={{ height: `${(100 * fulfilled) / top}%` }} />
              </div>
            );
          })}
        </div>
      )}
    </Card>
  );
}

/** To a round number whose half is whole. */
function roundUp(value: number): number {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(value / 4)));
  return Math.ceil(value / step) * step;
}
