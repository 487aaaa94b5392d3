import { createHmac, randomBytes, randomInt } from 'node:crypto';
import type { Clock } from '../../clock.js';
import { exponentOf } from '../../money.js';
import { CUSTOMER, type SignedDelivery, type SimulatedEvent } from '../simulated-provider.js';
import type { Booking } from './adyen-reports.js';

export type CaptureMode = 'automatic' | 'manual';

/** What an event says. The amount is in ISO 4217 minor units. */
export interface Notice {
  eventCode: string;
  pspReference: string;
  originalReference?: string;
  merchantReference?: string;
  amountMinor: number;
  currency: string;
  success?: boolean;
  reason?: string;
  paymentMethod?: string;
  additionalData?: Record<string, string>;
  merchantAccountCode?: string;
  live?: boolean;
  eventDate?: Date;
}

const ADYEN_EXPONENTS: Partial<Record<string, number>> = { CLP: 2, ISK: 2, CVE: 0, IDR: 0 };

/** One merchant account: its credentials, its references and its books. */
export class AdyenAccount {
  readonly name = 'QuittanceDemoECOM';
  readonly basicAuth = { username: 'adyen', password: randomBytes(18).toString('base64url') };
  readonly reportApiKey = `AQE${randomBytes(30).toString('base64')}`;
  /** Signs whatever is delivered from now on. */
  hmacKey = randomBytes(32).toString('hex').toUpperCase();
  readonly books: Booking[] = [];
  private readonly series = randomInt(36 ** 5, 36 ** 6).toString(36);
  private issued = 0;

  constructor(
    readonly clock: Clock,
    readonly live: boolean,
    readonly capture: CaptureMode,
  ) {}

  nextReference(): string {
    this.issued += 1;
    return `Q${this.series}${this.issued.toString(36).padStart(7, '0')}82`.toUpperCase();
  }

  notify(notice: Notice): AdyenEvent {
    this.issued += 1;
    return new AdyenEvent(this, this.issued, { eventDate: this.clock.now(), ...notice });
  }

  /** JSON deliveries carry one item, but the format allows more. */
  deliver(items: object[], live = this.live): SignedDelivery {
    const { username, password } = this.basicAuth;
    return {
      headers: {
        'content-type': 'application/json; charset=utf-8',
        authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`,
      },
      body: JSON.stringify({
        live: String(live),
        notificationItems: items.map((item) => ({ NotificationRequestItem: item })),
      }),
    };
  }
}

export class AdyenEvent implements SimulatedEvent {
  constructor(
    private readonly account: AdyenAccount,
    private readonly serial: number,
    readonly notice: Notice,
  ) {}

  /** Adyen's events have no id. This one never leaves the simulator. */
  get id(): string {
    return `${this.notice.pspReference}-${this.serial}`;
  }

  get type(): string {
    return this.notice.eventCode;
  }

  sign(): SignedDelivery {
    return this.account.deliver([this.item()], this.notice.live);
  }

  /** The same event with other contents, properly signed. The books do not change. */
  with(changes: Partial<Notice>): AdyenEvent {
    return this.account.notify({ ...this.notice, ...changes });
  }

  item(): Record<string, unknown> {
    const { eventCode, pspReference, originalReference, merchantReference, amountMinor, currency } = this.notice;
    const { merchantAccountCode = this.account.name, reason = '', paymentMethod, eventDate } = this.notice;
    const success = String(this.notice.success ?? true);
    const shift = (ADYEN_EXPONENTS[currency] ?? exponentOf(currency)) - exponentOf(currency);
    const value = Math.round(amountMinor * 10 ** shift);
    const signed = [
      pspReference,
      originalReference,
      merchantAccountCode,
      merchantReference,
      value,
      currency,
      eventCode,
      success,
    ];
    const hmacSignature = createHmac('sha256', Buffer.from(this.account.hmacKey, 'hex'))
      .update(signed.join(':'))
      .digest('base64');

    return {
      additionalData: {
        cardHolderName: CUSTOMER.name,
        shopperEmail: CUSTOMER.email,
        cardSummary: '1111',
        expiryDate: '03/2030',
        ...this.notice.additionalData,
        hmacSignature,
      },
      amount: { currency, value },
      eventCode,
      eventDate: eventDate?.toISOString().replace(/\.\d+Z$/, '+00:00'),
      merchantAccountCode,
      merchantReference,
      originalReference,
      paymentMethod,
      pspReference,
      reason,
      success,
    };
  }
}
