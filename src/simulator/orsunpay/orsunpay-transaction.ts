import { formatMajor, sum } from '../../money.js';
import { CUSTOMER, type Sale, type SimulatedEvent, type SimulatedPayment } from '../simulated-provider.js';

export interface OrsunPaySale extends Sale {
  /** What OrsunPay converted the price to for its own provider. By default, the price itself. */
  processing?: { amount: string; currency: string };
}

/** What a transaction needs of the merchant account that holds it. */
export interface Merchant {
  live: boolean;
  now(): Date;
  newId(prefix: string): string;
  /** `data` is called for each delivery, so that an event that is never sent costs next to nothing. */
  publish(type: string, data: () => object): SimulatedEvent;
}

type Status = 'CREATED' | 'PROCESSING' | 'SUCCESS' | 'DECLINED' | 'CANCELED' | 'EXPIRED';

interface Refund {
  id: string;
  amountMinor: number;
  status: 'PROCESSING' | 'SUCCEEDED' | 'FAILED' | 'CANCELED';
  createdAt: Date;
  updatedAt: Date;
}

/** Never changed in place, so an event or a stale read can keep the one it saw. */
interface State {
  readonly status: Status;
  readonly errorCode: string | null;
  readonly refunds: readonly Refund[];
}

const CREATED: State = { status: 'CREATED', errorCode: null, refunds: [] };

/** A sale or a payout. It refuses the moves that OrsunPay would refuse. */
export class OrsunPayTransaction implements SimulatedPayment {
  readonly providerReference: string;
  readonly orderId: string;
  readonly createdAt: Date;
  readonly events: SimulatedEvent[] = [];
  private state = CREATED;
  private previous = CREATED;

  constructor(
    private readonly merchant: Merchant,
    readonly action: 'SALE' | 'PAYOUT',
    private readonly sale: OrsunPaySale,
  ) {
    this.providerReference = merchant.newId('tr');
    // Only a payment link makes a sale without an order id of the shop's.
    this.orderId = sale.reference ?? merchant.newId('pl');
    this.createdAt = merchant.now();
  }

  get status(): Status {
    return this.state.status;
  }

  /** An `errorCode` such as ADYEN_REFUSED or PSP_OUTCOME_UNKNOWN leaves the sale in progress. */
  process(errorCode: string | null = null): SimulatedEvent[] {
    return this.become('PROCESSING', errorCode);
  }

  decline(): SimulatedEvent[] {
    return this.become('DECLINED', 'PSP_REQUEST_REJECTED');
  }

  cancel(): SimulatedEvent[] {
    return this.become('CANCELED');
  }

  expire(): SimulatedEvent[] {
    return this.become('EXPIRED');
  }

  succeed(): SimulatedEvent[] {
    return this.become('SUCCESS');
  }

  refund(amountMinor?: number): SimulatedEvent[] {
    const before = this.state;
    this.beginRefund(amountMinor);
    const events = this.completeRefund();
    this.previous = before;
    return events;
  }

  /** Reserves the amount. OrsunPay sends no event until the refund succeeds or fails. */
  beginRefund(amountMinor = this.refundableMinor()): void {
    if (this.action !== 'SALE' || this.status !== 'SUCCESS') throw new Error('TRANSACTION_NOT_REFUNDABLE');
    if (amountMinor <= 0 || amountMinor > this.refundableMinor()) throw new Error('REFUND_EXCEEDS_AMOUNT');
    const [id, now] = [this.merchant.newId('rf'), this.merchant.now()];
    const refund: Refund = { id, amountMinor, status: 'PROCESSING', createdAt: now, updatedAt: now };
    this.change({ refunds: [...this.state.refunds, refund] });
  }

  completeRefund(): SimulatedEvent[] {
    return this.announceRefund('refund.succeeded', this.settleRefund('SUCCEEDED'));
  }

  /** Only a refund that was begun and not completed can fail. */
  failRefund(): SimulatedEvent[] {
    return this.announceRefund('refund.failed', this.settleRefund('FAILED'));
  }

  /** There is no event for this. */
  cancelRefund(): void {
    this.settleRefund('CANCELED');
  }

  /** As the API shows it. */
  toTransaction(stale: boolean): object {
    return this.describe(stale ? this.previous : this.state);
  }

  toRefunds(stale: boolean): object[] {
    return (stale ? this.previous : this.state).refunds.map((refund) => ({
      ...this.describeRefund(refund),
      metadata: { customer: CUSTOMER.email },
      createdAt: refund.createdAt,
      updatedAt: refund.updatedAt,
    }));
  }

  private become(status: Status, errorCode: string | null = null): SimulatedEvent[] {
    if (this.status === 'SUCCESS') throw new Error(`A successful transaction cannot become ${status}`);
    const state = this.change({ status, errorCode });
    return this.announce('transaction.updated', () => ({
      transaction: this.describe(state),
      paymentData: { cardholderName: CUSTOMER.name, email: CUSTOMER.email },
    }));
  }

  private settleRefund(status: Refund['status']): Refund {
    const { refunds } = this.state;
    const begun = refunds.findLast((refund) => refund.status === 'PROCESSING');
    if (!begun) throw new Error('No refund is in progress');
    const settled = { ...begun, status, updatedAt: this.merchant.now() };
    this.change({ refunds: refunds.with(refunds.indexOf(begun), settled) });
    return settled;
  }

  private announceRefund(type: string, refund: Refund): SimulatedEvent[] {
    const refundedMinor = this.totalOf(['SUCCEEDED']);
    const partOrWhole = refundedMinor === this.sale.amountMinor ? 'full' : 'partial';
    return this.announce(type, () => ({
      refund: { ...this.describeRefund(refund), provider: 'stripe' },
      transaction: {
        id: this.providerReference,
        livemode: this.merchant.live,
        orderId: this.orderId,
        amount: this.decimal(this.sale.amountMinor),
        refundedAmount: this.decimal(refundedMinor),
        refundState: refundedMinor === 0 ? 'none' : partOrWhole,
      },
    }));
  }

  private announce(type: string, data: () => object): SimulatedEvent[] {
    const event = this.merchant.publish(type, data);
    this.events.push(event);
    return [event];
  }

  private change(changes: Partial<State>): State {
    this.previous = this.state;
    this.state = { ...this.state, ...changes };
    return this.state;
  }

  private describe({ status, errorCode }: State): object {
    const { amountMinor, currency, processing } = this.sale;
    const amount = this.decimal(amountMinor);
    return {
      id: this.providerReference,
      livemode: this.merchant.live,
      orderId: this.orderId,
      status,
      action: this.action,
      amount,
      currency,
      processingAmount: processing?.amount ?? amount,
      processingCurrency: processing?.currency ?? currency,
      errorCode,
      createdAt: this.createdAt,
    };
  }

  private describeRefund({ id, amountMinor, status }: Refund): object {
    return {
      id,
      transactionId: this.providerReference,
      amount: this.decimal(amountMinor),
      currency: this.sale.currency,
      status,
      reason: 'requested_by_customer',
      providerRefundId: status === 'SUCCEEDED' ? `re_${id.slice(-12)}` : null,
      errorCode: status === 'FAILED' ? 'PROVIDER_DECLINED' : null,
    };
  }

  private refundableMinor(): number {
    return this.sale.amountMinor - this.totalOf(['PROCESSING', 'SUCCEEDED']);
  }

  private totalOf(statuses: Refund['status'][]): number {
    return sum(this.state.refunds, ({ status, amountMinor }) => (statuses.includes(status) ? amountMinor : 0));
  }

  private decimal(amountMinor: number): string {
    return formatMajor(amountMinor, this.sale.currency);
  }
}
