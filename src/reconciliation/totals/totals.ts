import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { DataSource } from 'typeorm';
import { Config } from '../../config/config.js';
import { query, type Sql, sql } from '../../database/sql.js';
import { groupBy } from '../../group-by.js';
import { sum } from '../../money.js';
import type { Window } from '../../providers/provider.js';
import { uncovered } from '../runs/coverage.js';
import type { BothSides, MonthTotals, PaymentTotals, SourceCoverage, Sums, TotalsRow } from './totals-views.js';

const DATED_BY =
  'The time at which the provider booked each capture, refund or chargeback, whenever the sale was made.';

interface Subtotal {
  side: 'ours' | 'provider';
  source: string;
  currency: string;
  kind: 'capture' | 'refund' | 'chargeback' | 'fee';
  elsewhere: boolean;
  amountMinor: number;
}

export interface PaymentSelection {
  month: string;
  source: string;
  currency: string;
  differing: boolean;
  otherSystems: boolean;
}

/** Whether a ledger line is another system's. What a look has found outranks what a reconciliation supposed. */
const FOREIGN = sql`
  SELECT provider_reference, source FROM payment_attempts WHERE elsewhere
  UNION ALL
  SELECT provider_reference, source FROM foreign_payments AS supposed WHERE NOT EXISTS (
    SELECT FROM payment_attempts WHERE (provider_reference, source) = (supposed.provider_reference, supposed.source))`;

/** Our movements beside the provider's ledger lines. Both are dated by the provider, and no currency is ever added to another. */
@Injectable()
export class Totals {
  constructor(
    private readonly db: DataSource,
    private readonly config: Config,
  ) {}

  async ofMonth(month: string): Promise<MonthTotals> {
    const window = this.windowOf(month);
    const subtotals = (await Promise.all([this.ours(window), this.providers(window)])).flat();
    const sources: SourceCoverage[] = [];
    for (const source of [
      ...new Set([...this.config.sources.keys(), ...subtotals.map((each) => each.source)]),
    ].sort()) {
      const unread = await uncovered(this.db.manager, source, window);
      sources.push({ source, complete: unread.length === 0, unread });
    }

    const data = sources.flatMap(({ source, complete }) => {
      const own = subtotals.filter((each) => each.source === source);
      return [...groupBy(own, ({ currency }) => currency)]
        .sort(([a], [b]) => a.localeCompare(b))
        .map(([currency, parts]) => ({ source, currency, complete, ...figuresOf(parts) }));
    });
    return { month, timeZone: this.config.timeZone, ...window, datedBy: DATED_BY, data, sources };
  }

  /** The payments behind a row, in the order of their references. */
  async payments(selection: PaymentSelection, afterReference: string, limit: number): Promise<PaymentTotals[]> {
    const { month, source, currency, differing, otherSystems } = selection;
    const selected = sql`source = ${source} AND currency = ${currency} AND ${within(this.windowOf(month))}
                         AND provider_reference > ${afterReference}`;
    // A page of both sides lies within a page of each, unless payments that agree are to be passed over.
    const side = (table: Sql): Sql => sql`
      SELECT provider_reference, ${SUMS} FROM ${table} AS line
      WHERE ${selected} AND ${otherSystems ? sql`` : sql`NOT`} EXISTS (
        SELECT FROM (${FOREIGN}) AS others WHERE (provider_reference, source) = (line.provider_reference, ${source}))
      GROUP BY 1 ${differing ? sql`` : sql`ORDER BY 1 LIMIT ${limit}`}`;
    const rows = await query<Pick<PaymentTotals, 'providerReference' | 'orderReference' | 'caseId'> & PaymentSums>(
      this.db.manager,
      sql`SELECT page.*, difference.id AS case_id,
                 coalesce(attempt.order_reference, difference.order_reference) AS order_reference
          FROM (
            SELECT * FROM (
              SELECT provider_reference, coalesce(ours.sums, '{0,0,0}') AS ours, coalesce(books.sums, '{0,0,0}') AS provider
              FROM (${side(sql`movements`)}) AS ours FULL JOIN (${side(sql`ledger_lines`)}) AS books
              USING (provider_reference)) AS payments
            WHERE ${differing ? sql`ours <> provider` : sql`true`}
            ORDER BY provider_reference LIMIT ${limit}) AS page
          LEFT JOIN payment_attempts AS attempt ON (attempt.provider_reference, attempt.source) = (page.provider_reference, ${source})
          LEFT JOIN LATERAL (
            SELECT id, order_reference FROM cases WHERE (provider_reference, source) = (page.provider_reference, ${source})
              AND reason = 'reconciliation_difference' AND status <> 'closed' LIMIT 1) AS difference ON true
          ORDER BY page.provider_reference`,
    );
    return rows.map(({ providerReference, orderReference, caseId, ours, provider }) => ({
      providerReference,
      orderReference,
      ...bothSides(sumsOf(...ours), sumsOf(...provider)),
      differs: String(ours) !== String(provider),
      caseId,
    }));
  }

  private ours(window: Window): Promise<Subtotal[]> {
    return query(
      this.db.manager,
      sql`SELECT 'ours' AS side, source, currency, kind, elsewhere, sum(amount_minor)::bigint AS amount_minor
          FROM movements WHERE ${within(window)} GROUP BY source, currency, kind, elsewhere`,
    );
  }

  private async providers(window: Window): Promise<Subtotal[]> {
    const groups = await query<
      Partial<Subtotal> & { source: string; elsewhere: boolean; feeCurrency?: string; feeMinor: number }
    >(
      this.db.manager,
      sql`SELECT source, currency, kind, fee_currency, others.provider_reference IS NOT NULL AS elsewhere,
                 sum(amount_minor)::bigint AS amount_minor, sum(fee_minor)::bigint AS fee_minor
          FROM ledger_lines LEFT JOIN (${FOREIGN}) AS others USING (provider_reference, source)
          WHERE ${within(window)} GROUP BY 1, 2, 3, 4, 5`,
    );
    return groups.flatMap(({ source, elsewhere, currency, kind, amountMinor = 0, feeCurrency, feeMinor }) => {
      const about = { side: 'provider', source, elsewhere } as const;
      return [
        ...(currency && kind ? [{ ...about, currency, kind, amountMinor }] : []),
        ...(feeCurrency ? [{ ...about, currency: feeCurrency, kind: 'fee' as const, amountMinor: feeMinor }] : []),
      ];
    });
  }

  private windowOf(month: string): Window {
    const first = DateTime.fromFormat(month, 'yyyy-MM', { zone: this.config.timeZone });
    return { from: first.toJSDate(), to: first.plus({ months: 1 }).startOf('month').toJSDate() };
  }
}

type Amounts = [capturedMinor: number, refundedMinor: number, chargedBackMinor: number];
type PaymentSums = Record<'ours' | 'provider', Amounts>;

const SUMS = sql`ARRAY[
  coalesce(sum(amount_minor) FILTER (WHERE kind = 'capture'), 0),
  coalesce(sum(amount_minor) FILTER (WHERE kind = 'refund'), 0),
  coalesce(sum(amount_minor) FILTER (WHERE kind = 'chargeback'), 0)]::float8[] AS sums`;

function within({ from, to }: Window): Sql {
  return sql`occurred_at >= ${from} AND occurred_at < ${to}`;
}

function figuresOf(parts: Subtotal[]): Omit<TotalsRow, 'source' | 'currency' | 'complete'> {
  const total = (matches: (part: Subtotal) => boolean): number =>
    sum(parts.filter(matches), (part) => part.amountMinor);
  const sideOf = (side: Subtotal['side'], elsewhere: boolean): Sums => {
    const of = (kind: Subtotal['kind']): number =>
      total((part) => part.side === side && part.elsewhere === elsewhere && part.kind === kind);
    return sumsOf(of('capture'), of('refund'), of('chargeback'));
  };
  const hasOthers = parts.some(({ elsewhere, kind }) => elsewhere && kind !== 'fee');
  return {
    ...bothSides(sideOf('ours', false), sideOf('provider', false)),
    feesMinor: total(({ kind }) => kind === 'fee'),
    otherSystems: hasOthers ? bothSides(sideOf('ours', true), sideOf('provider', true)) : null,
  };
}

function bothSides(ours: Sums, provider: Sums): Record<keyof BothSides, Sums> {
  const less = (figure: keyof Sums): number => ours[figure] - provider[figure];
  return { ours, provider, difference: sumsOf(less('capturedMinor'), less('refundedMinor'), less('chargedBackMinor')) };
}

function sumsOf(...[capturedMinor, refundedMinor, chargedBackMinor]: Amounts): Sums {
  return { capturedMinor, refundedMinor, chargedBackMinor, netMinor: capturedMinor - refundedMinor - chargedBackMinor };
}
