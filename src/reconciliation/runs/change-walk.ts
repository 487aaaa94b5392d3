import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { Clock } from '../../clock.js';
import type { ChangePage, JsonObject, Window } from '../../providers/provider.js';
import { Differences, type Finding, type Statement } from '../differences/differences.js';
import { lookWithoutWriting, type Reading } from '../differences/quiet-looks.js';
import { addToLedger } from '../totals/ledger.js';
import { earliest, firstUseOf, uncovered } from './coverage.js';
import type { HeldRun } from './held-run.js';
import { type Gap, type Run, windowOf, withGap } from './run.js';
import { unmendedRuns } from './run-endings.js';
import { addOwnDoubts, nextToLookAt, WalkedPayments } from './walked-payments.js';

/** Enough for list pages to answer, where the provider has them. */
const LOOKS_PER_STEP = 500;

/** Reconciles a source that has a read API: first its pages of changes, then the payments that they left open. */
@Injectable()
export class ChangeWalk {
  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly differences: Differences,
  ) {}

  async step(held: HeldRun, reading: Reading): Promise<void> {
    const window = windowOf(held.run);
    if (!window) return held.commit((tx) => this.chooseWindow(tx, held.run));
    const horizon = earliest(window.from, await firstUseOf(this.db.manager, held.run.source));
    if (held.run.stage === 'reading') return this.readPages(held, reading, window, horizon);
    return this.lookAtRest(held, reading, horizon);
  }

  private async chooseWindow(tx: EntityManager, { source, windowFrom }: Run): Promise<Partial<Run>> {
    const to = this.clock.now();
    const [hole] = await uncovered(tx, source, { from: await firstUseOf(tx, source), to });
    const missed = (await unmendedRuns(tx, source)).filter(({ gaps }) => !gaps.some(({ permanent }) => permanent));
    const from = windowFrom ?? earliest(to, hole?.from, ...missed.map((run) => run.windowFrom));
    return { stage: 'reading', windowFrom: from, windowTo: to };
  }

  /** The next page is read while this one is compared. That is still one read at a time. */
  private async readPages(held: HeldRun, reading: Reading, window: Window, horizon: Date): Promise<void> {
    const read = async (bookmark: JsonObject | null): Promise<{ readAt: Date; page: ChangePage }> => ({
      readAt: this.clock.now(),
      page: await reading.reader.changes(window, bookmark, reading.spend),
    });

    for (let next: ReturnType<typeof read> | null = read(held.run.bookmark); next;) {
      const { readAt, page }: Awaited<ReturnType<typeof read>> = await next;
      next = page.next && read(page.next);
      next?.catch(() => undefined); // Awaited in the next round.
      await held.commit((tx) => this.recordPage(tx, held.run, reading, page, { readAt, horizon }));
    }
  }

  private async recordPage(
    tx: EntityManager,
    run: Run,
    { source }: Reading,
    page: ChangePage,
    { readAt, horizon }: { readAt: Date; horizon: Date },
  ): Promise<Partial<Run>> {
    await addToLedger(tx, source.name, page.ledger);
    const references = [...page.payments, ...page.touched].map(({ providerReference }) => providerReference);
    const walked = await WalkedPayments.load(tx, run, references);
    const statements = page.payments
      .filter(({ providerReference }) => !walked.has(providerReference))
      .map((payment): Statement => ({ providerReference: payment.providerReference, payment, readAt, listed: true }));
    note(walked, await this.differences.compareRead(tx, source, statements, horizon));
    for (const { providerReference, hint } of page.touched) {
      if (!walked.isCompared(providerReference)) walked.needsLook(providerReference, hint);
    }

    const progress = {
      ...(await walked.save(tx)),
      bookmark: page.next,
      gaps: page.gap ? withGap(run.gaps, gapOf(page.gap, page.gapIsPermanent)) : run.gaps,
    };
    return page.next ? progress : { ...progress, stage: 'comparing', total: await addOwnDoubts(tx, run) };
  }

  private async lookAtRest(held: HeldRun, reading: Reading, horizon: Date): Promise<void> {
    const { run } = held;
    const wanted = await nextToLookAt(this.db.manager, run, LOOKS_PER_STEP);
    if (wanted.length === 0) return held.commit({ stage: 'finished', total: run.checked });

    for await (const sightings of lookWithoutWriting(this.db.manager, this.clock, reading, wanted)) {
      await held.commit(async (tx) => {
        const { statements, unreadable, answered } = sightings;
        const ledger = statements.flatMap(({ payment }) => (payment && reading.reader.ledgerOf?.(payment)) ?? []);
        await addToLedger(tx, run.source, ledger);
        const references = [...answered, ...statements.map(({ providerReference }) => providerReference)];
        const walked = await WalkedPayments.load(tx, held.run, references);
        for (const reference of answered) walked.lookedAt(reference);
        note(walked, await this.differences.compareRead(tx, reading.source, statements, horizon));
        const gaps = unreadable.map((id) => ({ cause: `The provider's answer about ${id} could not be read.` }));
        return { ...(await walked.save(tx)), gaps: gaps.reduce(withGap, held.run.gaps) };
      });
    }
  }
}

function gapOf(cause: string, permanent = false): Gap {
  return permanent
    ? { cause: `${cause} No later run can see it: check by hand, and dismiss the case.`, permanent }
    : { cause };
}

function note(walked: WalkedPayments, findings: Finding[]): void {
  for (const { providerReference, outcome } of findings) {
    if (outcome === 'needs_look') walked.needsLook(providerReference, null);
    else walked.compared(providerReference, outcome === 'differs');
  }
}
