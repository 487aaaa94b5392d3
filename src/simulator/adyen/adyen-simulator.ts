import type { Readable } from 'node:stream';
import { DateTime } from 'luxon';
import { Clock } from '../../clock.js';
import { type ApiAnswer, type ApiRequest, SimulatedApi } from '../simulated-api.js';
import type { SimulatedProvider, SimulatorOptions } from '../simulated-provider.js';
import { AdyenAccount, type AdyenEvent, type CaptureMode } from './adyen-account.js';
import { AdyenPayment, type AdyenSale } from './adyen-payment.js';
import { accountingReport, isPaidOut, REPORT_TIME_ZONE, settlementReport } from './adyen-reports.js';

export interface AdyenSimulatorOptions extends SimulatorOptions {
  capture?: CaptureMode;
}

/** A report that is ready for download. */
export interface SimulatedReport {
  name: string;
  /** The CSV, as often as it is asked for. */
  open(): Readable;
  /** Its REPORT_AVAILABLE. */
  events: AdyenEvent[];
}

/** An Adyen merchant account: signed webhooks, books, and reports to download. As at Adyen, no API reads a payment. */
export class AdyenSimulator extends SimulatedApi implements SimulatedProvider<AdyenPayment> {
  readonly account: AdyenAccount;
  private readonly reports = new Map<string, SimulatedReport>();
  private batches = 0;
  private settledBookings = 0;

  constructor({ clock = new Clock(), live = false, capture = 'automatic' }: AdyenSimulatorOptions = {}) {
    super();
    this.account = new AdyenAccount(clock, live, capture);
  }

  sourceSettings(): Record<string, unknown> {
    const { name, hmacKey, basicAuth, capture, reportApiKey } = this.account;
    return {
      provider: 'adyen',
      account: name,
      webhookSecrets: [hmacKey],
      basicAuth,
      capture,
      timeZone: REPORT_TIME_ZONE,
      reportApiKey,
      reportUrl: this.url,
    };
  }

  begin(sale: AdyenSale): AdyenPayment {
    return new AdyenPayment(this.account, sale);
  }

  pay(sale: AdyenSale): AdyenPayment {
    const payment = this.begin(sale);
    payment.succeed();
    return payment;
  }

  /** The payment accounting report of the day that holds this instant, as far as that day has got. */
  publishAccountingReport(instant = this.account.clock.now()): SimulatedReport {
    const day = DateTime.fromJSDate(instant, { zone: REPORT_TIME_ZONE });
    const [from, to] = [day.startOf('day').toMillis(), day.endOf('day').toMillis()];
    const bookings = this.account.books.filter(({ at }) => at >= from && at <= to);
    const name = `payments_accounting_report_${day.toFormat('yyyy_MM_dd')}.csv`;
    return this.publish(name, () => accountingReport(this.account.name, bookings));
  }

  /** Pays out all that was booked since the last batch, and gives that batch's settlement details report. */
  publishSettlementReport(): SimulatedReport {
    const { books, clock, name } = this.account;
    const bookings = books.slice(this.settledBookings).filter(isPaidOut);
    const at = clock.now().getTime();
    const lastStep = new Map(bookings.map((booking) => [booking.modification, booking]));
    for (const booking of lastStep.values()) {
      if (booking.type === 'SentForSettle') books.push({ ...booking, type: 'Settled', at });
      if (booking.type === 'SentForRefund') books.push({ ...booking, type: 'Refunded', at });
    }
    this.settledBookings = books.length;
    const batch = (this.batches += 1);
    return this.publish(`settlement_detail_report_batch_${batch}.csv`, () => settlementReport(name, batch, bookings));
  }

  protected answer({ path, headers }: ApiRequest): ApiAnswer {
    if (headers['x-api-key'] !== this.account.reportApiKey) return { status: 401, body: this.errorBody(401) };
    const report = this.reports.get(path);
    if (!report) return { status: 404, body: this.errorBody(404) };
    return { status: 200, headers: { 'content-type': 'text/csv' }, body: report.open() };
  }

  protected errorBody(status: number): unknown {
    return `<html><body><h1>Error ${status}</h1></body></html>`;
  }

  private publish(name: string, open: () => Readable): SimulatedReport {
    const path = `/reports/download/MerchantAccount/${this.account.name}/${name}`;
    const announcement = this.account.notify({
      eventCode: 'REPORT_AVAILABLE',
      pspReference: name,
      merchantReference: '',
      amountMinor: 0,
      currency: 'EUR',
      reason: this.url + path,
    });
    const report = { name, open, events: [announcement] };
    this.reports.set(path, report);
    return report;
  }
}
