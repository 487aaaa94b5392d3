import { Injectable } from '@nestjs/common';
import { collectDefaultMetrics, Counter, Gauge, Registry } from 'prom-client';
import { DataSource } from 'typeorm';
import { Clock, SECOND } from '../clock.js';
import { Config } from '../config/config.js';
import { REASONS } from '../reasons.js';
import { type DeliveryCount, DeliveryCounts, type Refusal } from '../webhook-ingress/delivery-counts.js';
import { owedCalls, type SourceStanding, sourceStandings, unclosedCases } from './readings.js';

/** Every series starts at zero, since Prometheus sees no increase in one that first appears with a value. */
const SOURCE_REFUSALS = Object.keys({
  signature_missing: 0,
  signature_malformed: 0,
  signature_mismatch: 0,
  timestamp_out_of_range: 0,
  credentials_wrong: 0,
  format_unsupported: 0,
  body_too_large: 0,
  body_too_slow: 0,
  body_compressed: 0,
  not_stored: 0,
} satisfies Record<Exclude<Refusal, 'unknown_source'>, 0>);

/** The `quittance_` figures are read from the database at each scrape, so every process gives the same ones. */
@Injectable()
export class Metrics {
  private ofProcess?: Registry;

  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    private readonly config: Config,
    private readonly deliveries: DeliveryCounts,
  ) {}

  async scrape(): Promise<string> {
    if (!this.ofProcess) collectDefaultMetrics({ register: (this.ofProcess = new Registry()) });
    const scrape = new Scrape(this.clock.now());
    const counts = await this.deliveries.all();
    await this.addFulfilments(scrape);
    await this.addCases(scrape);
    addSources(scrape, await sourceStandings(this.db.manager, [...this.config.sources.keys()]), counts);
    return Registry.merge([scrape.registry, this.ofProcess]).metrics();
  }

  private async addFulfilments(scrape: Scrape): Promise<void> {
    const owed = scrape.gauge('calls_owed', 'Calls to a target that are not known to be done.', 'target', 'action');
    const age = scrape.gauge(
      'oldest_unfulfilled_order_age_seconds',
      'How long the oldest paid order has waited for its fulfilment; 0 if none waits.',
      'target',
    );
    for (const target of this.config.targets.keys()) {
      for (const action of ['fulfil', 'revoke']) owed.set({ target, action }, 0);
      age.set({ target }, 0);
    }
    for (const { target, action, count, oldestPaidAt } of await owedCalls(this.db.manager)) {
      owed.set({ target, action }, count);
      if (action === 'fulfil') age.set({ target }, scrape.secondsSince(oldestPaidAt));
    }
  }

  private async addCases(scrape: Scrape): Promise<void> {
    const cases = scrape.gauge('cases', 'Unclosed cases. Those that are open need a person.', 'reason', 'status');
    for (const reason of REASONS) for (const status of ['watching', 'open']) cases.set({ reason, status }, 0);
    for (const { count, ...labels } of await unclosedCases(this.db.manager)) cases.set(labels, count);
  }
}

function addSources(scrape: Scrape, standings: SourceStanding[], counts: DeliveryCount[]): void {
  const accepted = scrape.counter('deliveries_accepted_total', 'Authentic deliveries, repeats included.', 'source');
  const refused = scrape.counter(
    'deliveries_refused_total',
    'Deliveries that were not answered 200.',
    'source',
    'cause',
  );
  const silence = scrape.gauge(
    'last_event_age_seconds',
    'Time since the last authentic delivery, or since the source was first configured.',
    'source',
  );
  const waiting = scrape.gauge('events_waiting', 'Events that are stored and not yet applied.', 'source');
  const oldest = scrape.gauge('oldest_waiting_event_age_seconds', 'Of those; 0 if none waits.', 'source');
  const reconciled = scrape.gauge(
    'last_reconciliation_age_seconds',
    'Time since the last complete reconciliation, or since the source was first configured.',
    'source',
  );

  for (const { source, firstUsedAt, waitingEvents, oldestWaitingAt, reconciledAt } of standings) {
    const delivered = counts.find((each) => each.source === source && each.outcome === 'accepted');
    accepted.inc({ source }, delivered?.count ?? 0);
    for (const cause of SOURCE_REFUSALS) refused.inc({ source, cause }, 0);
    silence.set({ source }, scrape.secondsSince(delivered?.lastAt ?? firstUsedAt));
    waiting.set({ source }, waitingEvents);
    oldest.set({ source }, scrape.secondsSince(oldestWaitingAt));
    reconciled.set({ source }, scrape.secondsSince(reconciledAt ?? firstUsedAt));
  }
  for (const { source, outcome, count } of counts)
    if (outcome !== 'accepted') refused.inc({ source, cause: outcome }, count);
}

/** A registry of its own for each scrape, so that two at once cannot mix their figures. */
class Scrape {
  readonly registry = new Registry();

  constructor(private readonly now: Date) {}

  gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name: `quittance_${name}`, help, labelNames, registers: [this.registry] });
  }

  counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: `quittance_${name}`, help, labelNames, registers: [this.registry] });
  }

  secondsSince(instant: Date | null): number {
    return instant ? Math.max(this.now.getTime() - instant.getTime(), 0) / SECOND : 0;
  }
}
