import type { SignedDelivery, SimulatedEvent } from '../simulated-provider.js';
import { pathOf, render, type ApiObject } from './stripe-objects.js';
import { StripeRecord, type PaymentState } from './stripe-state.js';

const API_VERSION = '2026-12-16.endive';

export class StripeEvent extends StripeRecord implements SimulatedEvent {
  constructor(
    readonly type: string,
    private readonly subject: StripeRecord,
    private readonly state: PaymentState,
    private readonly previousAttributes?: ApiObject,
  ) {
    super('event', subject.payment);
  }

  sign(): SignedDelivery {
    return this.edited(() => undefined).sign();
  }

  /** The event as an endpoint for thin events gets it, under an id of its own. */
  thin(): SimulatedEvent {
    const { subject, payment } = this;
    return this.signable(this.id.replace('evt_', 'evt_thin_'), `v1.${this.type}`, () => ({
      object: 'v2.core.event',
      context: payment.sale.account ?? null,
      created: new Date(this.created * 1000).toISOString(),
      livemode: payment.live,
      reason: null,
      related_object: { id: subject.id, type: subject.kind, url: pathOf(subject) },
      snapshot_event: this.id,
    }));
  }

  /** The event as an endpoint pinned to API version 2020-08-27 gets it. */
  old(): SimulatedEvent {
    return this.edited((event, object) => {
      event.api_version = '2020-08-27';
      if (this.subject.kind === 'payment_intent') {
        const data = this.state.charges.map(({ record }) => render(record, this.state)).reverse();
        object.charges = { object: 'list', data, has_more: false, total_count: data.length };
        delete object.latest_charge;
      }
      if (this.subject.kind === 'checkout.session') delete object.created;
    });
  }

  /** The event with its body changed before it is signed. */
  edited(edit: (event: ApiObject, object: ApiObject) => void): SimulatedEvent {
    return this.signable(this.id, this.type, () => {
      const event = this.body();
      edit(event, event.data.object);
      return event;
    });
  }

  body(): ApiObject & { data: { object: ApiObject; previous_attributes?: ApiObject } } {
    return {
      id: this.id,
      object: 'event',
      account: this.payment.sale.account,
      api_version: API_VERSION,
      created: this.created,
      data: { object: render(this.subject, this.state), previous_attributes: this.previousAttributes },
      livemode: this.payment.live,
      pending_webhooks: 1,
      request: { id: this.id.replace('evt_', 'req_'), idempotency_key: null },
      type: this.type,
    };
  }

  private signable(id: string, type: string, body: () => ApiObject): SimulatedEvent {
    return { id, type, sign: () => this.payment.account.sign(JSON.stringify({ id, type, ...body() }, null, 2)) };
  }
}
