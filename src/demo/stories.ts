import { HOUR, MINUTE } from '../clock.js';
import { outcomeOf } from './outcome.js';
import type { Order, Stage } from './stage.js';

interface Story {
  title: string;
  /** Gives the order whose outcome ends the story. `report` tells how it stands on the way. */
  play(stage: Stage, report: (order: Order, when: string) => Promise<void>): Promise<Order>;
}

/** More than the stories together move the clock by. */
export const STORIES_TAKE_MS = 1.25 * HOUR;

export async function tellStories(stage: Stage, print: (line: string) => void): Promise<void> {
  for (const [index, story] of STORIES.entries()) {
    print(`${index + 1}. ${story.title}`);
    const order = await story.play(stage, async (each, when) => {
      print(`     ${when}: ${await outcomeOf(stage, each)}`);
    });
    print(`   → ${await outcomeOf(stage, order)}`);
  }
}

const STORIES: Story[] = [
  {
    title: 'Twice: Stripe delivers every webhook twice, at the same moment.',
    async play(stage) {
      const order = await stage.placeOrder();
      const { events } = stage.stripe.pay(order);
      await Promise.all([stage.deliver('stripe', events), stage.deliver('stripe', events)]);
      await stage.drain();
      return order;
    },
  },
  {
    title: 'Late: an OrsunPay payment is declined, then succeeds. The decline arrives an hour after the success.',
    async play(stage) {
      const order = await stage.placeOrder({ amountMinor: 1900, currency: 'USD' });
      const payment = stage.orsunpay.begin(order);
      const declined = payment.decline();
      await stage.settle('orsunpay', payment.succeed());
      stage.clock.advance(HOUR);
      await stage.settle('orsunpay', declined);
      return order;
    },
  },
  {
    title: "Disordered: Adyen's full refund arrives before the payment that it refunds.",
    async play(stage) {
      const order = await stage.placeOrder({ amountMinor: 12900 });
      const payment = stage.adyen.begin(order);
      const paid = payment.succeed();
      await stage.settle('adyen', payment.refund());
      await stage.settle('adyen', paid);
      return order;
    },
  },
  {
    title: 'Shop down: an Adyen payment arrives while the shop refuses connections.',
    async play(stage, report) {
      const order = await stage.placeOrder({ amountMinor: 7800, currency: 'JPY' });
      await stage.access.goOffline();
      await stage.settle('adyen', stage.adyen.pay(order).events);
      await report(order, 'meanwhile');
      await stage.access.comeBack();
      await stage.drainAfter(2 * MINUTE);
      return order;
    },
  },
  {
    title: 'No answer: the shop grants access for a Stripe payment, then drops the connection.',
    async play(stage, report) {
      const order = await stage.placeOrder({ amountMinor: 3500, currency: 'GBP' });
      stage.access.interfere = () => ({ status: 'reset', act: true });
      await stage.settle('stripe', stage.stripe.pay(order).events);
      stage.access.interfere = null;
      await report(order, 'meanwhile');
      await stage.drainAfter(MINUTE);
      return order;
    },
  },
];
