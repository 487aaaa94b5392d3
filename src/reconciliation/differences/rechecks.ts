import { Injectable } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { DataSource } from 'typeorm';
import { Clock } from '../../clock.js';
import { query, sql } from '../../database/sql.js';
import { appendHistory } from '../../history/history.js';
import { notFound } from '../../http/problem.js';
import { OptionalText } from '../../http/properties.js';
import { Attempts } from '../../payment-attempts/attempts.js';
import { ProviderUnavailable } from '../../providers/provider.js';
import type { Source } from '../../sources/sources.js';
import { Differences, OUTCOMES, type Statement } from './differences.js';
import { lookWithoutWriting } from './quiet-looks.js';

export class RecheckedPayment {
  @ApiProperty() source!: string;
  @ApiProperty() providerReference!: string;
  @OptionalText('The order that the payment is for, which may be another.') orderReference!: string | null;
  @ApiProperty({ enum: OUTCOMES, description: '`in_hand`: its event has arrived, and is being applied.' })
  outcome!: string;
  @ApiProperty({ type: 'integer', nullable: true, description: 'The case to retry, if it differs.' })
  caseId!: number | null;
}

export class UnaskedSource {
  @ApiProperty() source!: string;
  @ApiProperty() cause!: string;
}

export class RecheckView {
  @ApiProperty({ description: 'The result, in plain words.' }) summary!: string;
  @ApiProperty({ type: 'integer' }) differences!: number;
  @ApiProperty({ type: [RecheckedPayment] }) payments!: RecheckedPayment[];
  @ApiProperty({ type: [UnaskedSource], description: 'Sources that could not say, and so may hold a payment.' })
  unasked!: UnaskedSource[];
}

/** A reconciliation of one order, while its customer waits. Like any other, it reports and changes nothing. */
@Injectable()
export class Rechecks {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly attempts: Attempts,
    private readonly differences: Differences,
  ) {}

  async recheck(reference: string, sources: readonly Source[], named: string | null, by: string): Promise<RecheckView> {
    const known = await this.attempts.ofOrders(this.db.manager, [reference]);
    const orders = await query(this.db.manager, sql`SELECT reference FROM orders WHERE reference = ${reference}`);
    if (orders.length === 0 && known.length === 0) throw notFound('order');

    const answers = await Promise.all(
      sources.map((source) => {
        const own = known.flatMap((attempt) => (attempt.source === source.name ? attempt.providerReference : []));
        return this.ask(source, reference, named ? [named, ...own] : own);
      }),
    );
    const payments = answers.flatMap((answer) => answer.payments);
    const unasked = answers.flatMap(({ source, cause }) => (cause ? { source, cause } : []));
    const differences = payments.filter(({ outcome }) => outcome === 'differs').length;

    const summary = [
      `Asked the providers. Payments found: ${payments.length}. With a difference: ${differences}.`,
      unasked.length > 0 && `Not everything could be asked at: ${unasked.map(({ source }) => source).join(', ')}.`,
      payments.length === 0 && !named && 'A search can miss a payment: if you have its id, recheck with that.',
    ]
      .filter(Boolean)
      .join(' ');
    const line = { kind: 'order', orderReference: reference, message: summary } as const;
    await appendHistory(this.db.manager, this.clock.now(), [line], { name: by });
    return { summary, differences, payments, unasked };
  }

  private async ask(
    source: Source,
    orderReference: string,
    references: string[],
  ): Promise<{ source: string; payments: RecheckedPayment[]; cause: string | null }> {
    const { payments: reader } = source.provider;
    if (reader.kind !== 'reader') {
      return { source: source.name, payments: [], cause: 'The provider has no API to ask. Its next report will tell.' };
    }

    const { spend } = source.budget;
    const statements = new Map<string, Statement>();
    let cause: string | null = null;
    const explainOutage = (error: unknown): never[] => {
      if (!(error instanceof ProviderUnavailable)) throw error;
      cause = `No answer: ${error.reason.replaceAll('_', ' ')}.`;
      return [];
    };
    // A search that fails still leaves the payments that we can name.
    const found = await reader.findByOrder(orderReference, spend).catch(explainOutage);
    const wanted = [...new Set([...references, ...found])].map((providerReference) => ({
      providerReference,
      hints: [],
    }));
    try {
      for await (const seen of lookWithoutWriting(this.db.manager, this.clock, { source, reader, spend }, wanted)) {
        for (const statement of seen.statements) statements.set(statement.providerReference, statement);
        if (seen.unreadable.length > 0) explainOutage(new ProviderUnavailable('unreadable_answer'));
      }
    } catch (error) {
      explainOutage(error);
    }
    return { source: source.name, payments: await this.compare(source, [...statements.values()]), cause };
  }

  private compare(source: Source, statements: Statement[]): Promise<RecheckedPayment[]> {
    return this.db.transaction(async (tx) => {
      const findings = await this.differences.compareRead(tx, source, statements, null);
      const cases = await query<{ id: number; providerReference: string }>(
        tx,
        sql`SELECT id, provider_reference FROM cases
            WHERE provider_reference = ANY(${findings.map(({ providerReference }) => providerReference)})
              AND source = ${source.name} AND reason = 'reconciliation_difference' AND status <> 'closed'`,
      );
      return findings
        .filter(({ outcome }) => outcome !== 'not_found')
        .map((finding) => ({
          source: source.name,
          ...finding,
          caseId: cases.find(({ providerReference }) => providerReference === finding.providerReference)?.id ?? null,
        }));
    });
  }
}
