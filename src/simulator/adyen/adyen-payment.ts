import { CUSTOMER, type Sale, type SimulatedCardPayment } from '../simulated-provider.js';
import type { AdyenAccount, AdyenEvent, Notice } from './adyen-account.js';
import type { RecordType } from './adyen-reports.js';

export interface AdyenSale extends Sale {
  /** Adyen's code for the payment method; `visa` by default. */
  method?: string;
  /** One part of a split payment, such as a gift card beside a card. */
  split?: boolean;
}

interface Modification {
  reference: string;
  amountMinor: number;
}

const CAPTURED_AT_ONCE = new Set(['alipay', 'bcmc', 'blik', 'eps', 'ideal', 'mbway', 'pix', 'swish', 'trustly']);

/** Each action is booked, for the reports, and returns the webhooks that Adyen would send. */
export class AdyenPayment implements SimulatedCardPayment {
  readonly providerReference: string;
  readonly events: AdyenEvent[] = [];
  readonly method: string;
  private authorised = false;
  private capturedMinor = 0;
  private refundedMinor = 0;
  private lastCapture?: Modification;
  private readonly refunds: Modification[] = [];
  private disputed?: Modification & { stage: 'notified' | 'debited' | 'reversed' };

  constructor(
    private readonly account: AdyenAccount,
    readonly sale: AdyenSale,
  ) {
    this.providerReference = account.nextReference();
    this.method = sale.method ?? 'visa';
    this.book('Received');
  }

  decline(): AdyenEvent[] {
    this.book('Refused');
    return this.notify('AUTHORISATION', undefined, { success: false, reason: 'Not enough balance' });
  }

  process(): AdyenEvent[] {
    return this.notify('PENDING');
  }

  succeed(): AdyenEvent[] {
    const authorisation = this.authorised ? [] : this.authorize();
    return this.capturedMinor > 0 ? authorisation : [...authorisation, ...this.capture()];
  }

  /** Under automatic capture, or by a method without separate capture, this captures too, and no event says so. */
  authorize(): AdyenEvent[] {
    this.authorised = true;
    this.book('Authorised');
    if (this.account.capture === 'automatic' || CAPTURED_AT_ONCE.has(this.method)) {
      this.bookCapture(this.modification(this.sale.amountMinor));
    }
    return this.notify('AUTHORISATION', undefined, {
      reason: '052095:1111:03/2030',
      additionalData: this.sale.split ? { merchantOrderReference: this.sale.reference ?? '' } : undefined,
    });
  }

  capture(amountMinor = this.sale.amountMinor - this.capturedMinor): AdyenEvent[] {
    if (amountMinor <= 0 || this.capturedMinor + amountMinor > this.sale.amountMinor) return this.refuse('CAPTURE');
    return this.notify('CAPTURE', this.bookCapture(this.modification(amountMinor)));
  }

  /** The scheme rejects the latest capture. */
  failCapture(): AdyenEvent[] {
    const capture = required(this.lastCapture, 'a capture');
    this.capturedMinor -= capture.amountMinor;
    this.book('CaptureFailed', capture);
    return this.notify('CAPTURE_FAILED', capture, { reason: 'Capture Failed' });
  }

  /** Adyen retries the failed capture. Its documentation leaves open under which reference. */
  recapture({ sameReference = false } = {}): AdyenEvent[] {
    const failed = required(this.lastCapture, 'a capture');
    const capture = this.bookCapture(sameReference ? failed : this.modification(failed.amountMinor));
    return this.notify('CAPTURE', capture, { reason: 'Transaction Recaptured' });
  }

  cancel(): AdyenEvent[] {
    if (this.capturedMinor > 0) return this.refuse('CANCELLATION');
    if (!this.authorised) return this.notify('OFFER_CLOSED');
    const cancellation = this.modification(this.sale.amountMinor);
    this.book('Cancelled', cancellation);
    return this.notify('CANCELLATION', cancellation);
  }

  /** The uncaptured rest lapses, although the event names the whole amount. */
  expire(): AdyenEvent[] {
    this.book('Expired', { reference: '', amountMinor: this.sale.amountMinor - this.capturedMinor });
    return this.notify('EXPIRE');
  }

  cancelOrRefund(): AdyenEvent[] {
    const action = this.capturedMinor > 0 ? 'refund' : 'cancel';
    const undoing = this.modification(
      action === 'refund' ? this.capturedMinor - this.refundedMinor : this.sale.amountMinor,
    );
    if (action === 'refund') this.bookRefund(undoing);
    else this.book('Cancelled', undoing);
    return this.notify('CANCEL_OR_REFUND', undoing, { additionalData: { 'modification.action': action } });
  }

  refund(amountMinor = this.capturedMinor - this.refundedMinor): AdyenEvent[] {
    if (amountMinor <= 0 || this.refundedMinor + amountMinor > this.capturedMinor) return this.refuse('REFUND');
    const refund = this.bookRefund(this.modification(amountMinor));
    // A modification carries whatever reference its request gave.
    return this.notify('REFUND', refund, { merchantReference: `refund-${refund.reference}` });
  }

  failRefund(): AdyenEvent[] {
    return this.undoRefund('REFUND_FAILED', 'RefundFailed');
  }

  /** The latest refund was paid out, and the customer's bank sent it back. */
  reverseRefund(): AdyenEvent[] {
    return this.undoRefund('REFUNDED_REVERSED', 'RefundedReversed');
  }

  /** Adyen turns a request down, and nothing changes. */
  refuse(eventCode: 'CAPTURE' | 'REFUND' | 'CANCELLATION'): AdyenEvent[] {
    const request = this.modification(this.sale.amountMinor);
    return this.notify(eventCode, request, { success: false, reason: 'Insufficient balance on payment' });
  }

  dispute(amountMinor = this.capturedMinor - this.refundedMinor): AdyenEvent[] {
    this.disputed = { ...this.modification(amountMinor), stage: 'notified' };
    return this.notify('NOTIFICATION_OF_CHARGEBACK', this.disputed, {
      reason: `${CUSTOMER.name} does not recognise it`,
    });
  }

  /** Gives the money back if `loseDispute` took it. The reversal names only the payment, as it does by default. */
  winDispute(): AdyenEvent[] {
    const dispute = required(this.disputed, 'a dispute');
    if (dispute.stage !== 'debited') return this.notify('ISSUER_RESPONSE_TIMEFRAME_EXPIRED', dispute);
    dispute.stage = 'reversed';
    this.book('ChargebackReversed', dispute);
    return this.notify('CHARGEBACK_REVERSED', undefined, { amountMinor: dispute.amountMinor });
  }

  /** A chargeback or, after its reversal, the second and final one. */
  loseDispute(): AdyenEvent[] {
    const dispute = required(this.disputed, 'a dispute');
    if (dispute.stage === 'reversed') {
      this.book('SecondChargeback', dispute);
      return this.notify('SECOND_CHARGEBACK', undefined, { amountMinor: dispute.amountMinor });
    }
    dispute.stage = 'debited';
    this.book('Chargeback', dispute);
    return this.notify('CHARGEBACK', dispute, { reason: 'Other Fraud-Card Absent Environment' });
  }

  private undoRefund(eventCode: string, recordType: RecordType): AdyenEvent[] {
    const refund = required(this.refunds.pop(), 'a refund');
    this.refundedMinor -= refund.amountMinor;
    this.book(recordType, refund);
    return this.notify(eventCode, refund);
  }

  private modification(amountMinor: number): Modification {
    return { reference: this.account.nextReference(), amountMinor };
  }

  private bookCapture(capture: Modification): Modification {
    this.capturedMinor += capture.amountMinor;
    this.lastCapture = capture;
    this.book('SentForSettle', capture);
    return capture;
  }

  private bookRefund(refund: Modification): Modification {
    this.refundedMinor += refund.amountMinor;
    this.refunds.push(refund);
    this.book('SentForRefund', refund);
    return refund;
  }

  private book(type: RecordType, modification?: Modification): void {
    this.account.books.push({
      type,
      payment: this,
      modification: modification?.reference ?? '',
      amountMinor: modification?.amountMinor ?? this.sale.amountMinor,
      at: this.account.clock.now().getTime(),
    });
  }

  private notify(eventCode: string, modification?: Modification, extra?: Partial<Notice>): AdyenEvent[] {
    const event = this.account.notify({
      eventCode,
      pspReference: modification?.reference ?? this.providerReference,
      originalReference: modification && this.providerReference,
      merchantReference: this.sale.reference ?? '',
      amountMinor: modification?.amountMinor ?? this.sale.amountMinor,
      currency: this.sale.currency,
      paymentMethod: this.method,
      ...extra,
    });
    this.events.push(event);
    return [event];
  }
}

function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`This action needs ${what} before it.`);
  return value;
}
