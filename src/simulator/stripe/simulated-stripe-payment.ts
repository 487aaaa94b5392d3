import type { SimulatedCardPayment } from '../simulated-provider.js';
import { StripeEvent } from './simulated-stripe-event.js';
import type { ApiObject } from './stripe-objects.js';
import { receivedMinorOf, refundedMinorOf, StripeRecord, Transaction } from './stripe-state.js';
import type {
  Category,
  ChargeState,
  Kind,
  PaymentState,
  RecordedPayment,
  StripeAccount,
  StripeSale,
} from './stripe-state.js';

const NONE = [] as const;

/** One sale at the simulated Stripe. Every action works on the latest charge, refund or dispute. */
export class StripePayment implements SimulatedCardPayment, RecordedPayment {
  events: readonly StripeEvent[] = NONE;
  readonly session: StripeRecord | null;
  /** Its id is fixed from the start, but under Checkout it is published only when the customer tries to pay. */
  readonly intent: StripeRecord | null;
  readonly invoicePayment: StripeRecord | null;
  state: PaymentState;
  previous: PaymentState;

  constructor(
    readonly account: StripeAccount,
    readonly sale: StripeSale,
  ) {
    const { reference, checkout, via } = sale;
    this.state = { reference, status: null, session: 'open', charges: NONE, refunds: NONE, disputes: NONE };
    this.session = checkout ? this.publish('checkout.session') : null;
    const paysByIntent = via !== 'charge' && (checkout?.mode ?? 'payment') === 'payment' && this.totalMinor > 0;
    this.intent = paysByIntent ? new StripeRecord('payment_intent', this) : null;
    if (!checkout) this.openIntent();
    this.invoicePayment = via === 'invoice' ? this.publish('invoice_payment') : null;
    this.previous = this.state;
  }

  get providerReference(): string {
    return (this.intent ?? this.session ?? this.charge.record).id;
  }

  get sessionId(): string {
    if (!this.session) throw new Error('This payment has no Checkout Session');
    return this.session.id;
  }

  get live(): boolean {
    return this.account.live !== Boolean(this.sale.otherMode);
  }

  get totalMinor(): number {
    const { amountMinor, checkout } = this.sale;
    return amountMinor - (checkout?.discountMinor ?? 0) + (checkout?.taxMinor ?? 0);
  }

  decline(): StripeEvent[] {
    return this.act(() => {
      const debit = this.state.status === 'processing';
      if (!debit) this.startCharge({});
      const { record, transactions } = this.charge;
      const failure = debit ? [this.book('charge_failure', record, -this.totalMinor)] : NONE;
      this.changeCharge('requires_payment_method', { status: 'failed', transactions: [...transactions, ...failure] });
      this.emit('charge.failed', record);
      this.emit('payment_intent.payment_failed', this.intent);
      if (debit) this.emit('checkout.session.async_payment_failed', this.session);
    });
  }

  process(): StripeEvent[] {
    return this.act(() => {
      const { record } = this.startCharge({ method: 'sepa_debit', capturedMinor: this.totalMinor });
      this.changeCharge('processing', { transactions: [this.book('charge', record, this.totalMinor)] });
      this.emit('charge.pending', record);
      this.emit('payment_intent.processing', this.intent);
      this.completeSession();
    });
  }

  succeed(): StripeEvent[] {
    if (this.session && !this.intent) return this.act(() => this.completeSession());
    if (this.state.status === 'requires_capture') return this.capture();
    return this.act(() => {
      const debit = this.state.status === 'processing';
      const { record } = debit ? this.charge : this.startCharge({});
      this.changeCharge('succeeded', { status: 'succeeded', capturedMinor: this.totalMinor });
      this.emit('charge.succeeded', record);
      this.emit('payment_intent.succeeded', this.intent);
      this.emit('invoice_payment.paid', this.invoicePayment);
      if (debit) {
        this.emit('checkout.session.async_payment_succeeded', this.session);
        return;
      }
      this.completeSession();
      this.changeCharge('succeeded', { transactions: [this.book('charge', record, this.totalMinor)] });
      this.emit('charge.updated', record, FEE_ADDED);
    });
  }

  authorize({ multicapture = false } = {}): StripeEvent[] {
    return this.act(() => {
      const { record } = this.startCharge({ manual: true, multicapture });
      this.changeCharge('requires_capture', { status: 'succeeded' });
      this.emit('charge.succeeded', record);
      this.emit('payment_intent.amount_capturable_updated', this.intent);
      this.completeSession();
    });
  }

  /** `final: false` leaves the rest capturable. `releaseAsRefund` books the rest as Stripe did before 2025-03-31. */
  capture(amountMinor?: number, { final = true, releaseAsRefund = false } = {}): StripeEvent[] {
    return this.act(() => {
      const { record, transactions, capturedMinor: before } = this.charge;
      const capturedMinor = amountMinor === undefined ? this.totalMinor : before + amountMinor;
      const booked = this.book('charge', record, (releaseAsRefund ? this.totalMinor : capturedMinor) - before);
      const status = final ? 'succeeded' : 'requires_capture';
      this.changeCharge(status, { capturedMinor, transactions: [...transactions, booked] });
      if (releaseAsRefund) this.addRefund(this.totalMinor - capturedMinor, 'succeeded', 'partial_capture_reversal');
      this.emit(final ? 'charge.captured' : 'charge.updated', record);
      this.emit(final ? 'payment_intent.succeeded' : 'payment_intent.amount_capturable_updated', this.intent);
    });
  }

  /** Cancels the PaymentIntent, and lets a session that is still open expire. */
  cancel(): StripeEvent[] {
    return this.act(() => {
      const expires = this.state.session === 'open';
      this.change({ status: this.state.status && 'canceled', session: expires ? 'expired' : this.state.session });
      if (this.state.status) this.emit('payment_intent.canceled', this.intent);
      if (expires) this.emit('checkout.session.expired', this.session);
    });
  }

  refund(amountMinor?: number, { pending = false } = {}): StripeEvent[] {
    return this.act(() => {
      const amount = amountMinor ?? receivedMinorOf(this.state) - refundedMinorOf(this.state);
      this.emit('refund.created', this.addRefund(amount, pending ? 'pending' : 'succeeded', 'refund'));
      this.emit('charge.refunded', this.charge.record);
    });
  }

  /** The pending refund goes through. */
  settleRefund(): StripeEvent[] {
    return this.advance('refunds', 'succeeded', null, ['refund.updated']);
  }

  failRefund(): StripeEvent[] {
    return this.advance('refunds', 'failed', 'refund_failure', ['refund.updated', 'refund.failed']);
  }

  /** The bank asks about the payment, and no money moves. `dispute` escalates it and `winDispute` closes it. */
  inquire(amountMinor = receivedMinorOf(this.state)): StripeEvent[] {
    return this.act(() => this.emit('charge.dispute.created', this.addDispute(amountMinor)));
  }

  dispute(amountMinor = receivedMinorOf(this.state)): StripeEvent[] {
    const escalates = this.inquiring;
    const before = this.state;
    if (!escalates) this.addDispute(amountMinor);
    const types = [`charge.dispute.${escalates ? 'updated' : 'created'}`, 'charge.dispute.funds_withdrawn'];
    const events = this.advance('disputes', 'needs_response', 'dispute', types);
    this.previous = before;
    return events;
  }

  winDispute(): StripeEvent[] {
    if (this.inquiring) return this.closeDispute('warning_closed');
    const types = ['charge.dispute.closed', 'charge.dispute.funds_reinstated'];
    return this.advance('disputes', 'won', 'dispute_reversal', types);
  }

  loseDispute(): StripeEvent[] {
    return this.closeDispute('lost');
  }

  /** Ends the dispute in any status, without moving money. */
  closeDispute(status: string): StripeEvent[] {
    return this.advance('disputes', status, null, ['charge.dispute.closed']);
  }

  /** Edits the metadata that names the order. Stripe has no event for that. */
  editReference(reference: string | null): void {
    this.act(() => this.change({ reference }));
  }

  private get charge(): ChargeState {
    const charge = this.state.charges.at(-1);
    if (!charge) throw new Error('This payment has no charge yet');
    return charge;
  }

  private get inquiring(): boolean {
    return this.state.disputes.at(-1)?.status === 'warning_needs_response';
  }

  private act(action: () => void): StripeEvent[] {
    const known = this.events.length;
    this.previous = this.state;
    action();
    return this.events.slice(known);
  }

  private advance(
    list: 'refunds' | 'disputes',
    status: string,
    books: Category | null,
    types: string[],
  ): StripeEvent[] {
    return this.act(() => {
      const latest = this.state[list].at(-1);
      if (!latest) throw new Error(`This payment has no ${list}`);
      const { record, amountMinor } = latest;
      const booked = books ? [this.book(books, record, books === 'dispute' ? -amountMinor : amountMinor)] : NONE;
      const transactions = [...latest.transactions, ...booked];
      this.change({ [list]: this.state[list].with(-1, { ...latest, status, transactions }) });
      for (const type of types)
        this.emit(type, record, type.endsWith('updated') ? { status: latest.status } : undefined);
    });
  }

  private openIntent(): void {
    if (!this.intent || this.state.status) return;
    this.account.records.publish(this.intent, this.account.nowSeconds());
    this.change({ status: 'requires_payment_method' });
    this.emit('payment_intent.created', this.intent);
  }

  private completeSession(): void {
    if (!this.session) return;
    this.change({ session: 'complete' });
    this.emit('checkout.session.completed', this.session);
  }

  private startCharge(traits: Partial<ChargeState>): ChargeState {
    this.openIntent();
    this.change({ charges: this.state.charges.concat({ record: this.publish('charge'), ...NEW_CHARGE, ...traits }) });
    return this.charge;
  }

  private changeCharge(status: string, change: Partial<ChargeState>): void {
    this.change({ status, charges: this.state.charges.with(-1, { ...this.charge, ...change }) });
  }

  private addRefund(amountMinor: number, status: string, category: Category): StripeRecord {
    const record = this.publish('refund');
    const transactions = [this.book(category, record, -amountMinor)];
    this.change({ refunds: this.state.refunds.concat({ record, amountMinor, status, transactions }) });
    return record;
  }

  private addDispute(amountMinor: number): StripeRecord {
    const record = this.publish('dispute');
    const dispute = { record, amountMinor, status: 'warning_needs_response', transactions: NONE };
    this.change({ disputes: this.state.disputes.concat(dispute) });
    return record;
  }

  private change(change: Partial<PaymentState>): void {
    this.state = { ...this.state, ...change };
  }

  private publish(kind: Kind): StripeRecord {
    return this.account.records.publish(new StripeRecord(kind, this), this.account.nowSeconds());
  }

  private book(category: Category, source: StripeRecord, amountMinor: number): Transaction {
    return this.account.records.publish(
      new Transaction(this, category, source, amountMinor),
      this.account.nowSeconds(),
    );
  }

  /** An object that this payment does not have causes no event. */
  private emit(type: string, subject: StripeRecord | null, previousAttributes?: ApiObject): void {
    if (!subject) return;
    const event = new StripeEvent(type, subject, this.state, previousAttributes);
    this.events = this.events.concat(this.account.records.publish(event, this.account.nowSeconds()));
  }
}

const FEE_ADDED = { balance_transaction: null };

const NEW_CHARGE: Omit<ChargeState, 'record'> = {
  status: 'pending',
  method: 'card',
  manual: false,
  multicapture: false,
  capturedMinor: 0,
  transactions: NONE,
};
