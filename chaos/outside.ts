import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { AdyenSimulator } from '../src/simulator/adyen/adyen-simulator.js';
import { OrsunPaySimulator } from '../src/simulator/orsunpay/orsunpay-simulator.js';
import { type ShopCall, type ShopInterference, ShopSimulator } from '../src/simulator/shop-simulator.js';
import { CUSTOMER, type Interference } from '../src/simulator/simulated-provider.js';
import { StripeSimulator } from '../src/simulator/stripe/stripe-simulator.js';
import type { Dice } from './dice.js';
import type { Tally } from './tally.js';

export const SOURCES = ['stripe', 'adyen', 'orsunpay'] as const;
export type SourceName = (typeof SOURCES)[number];
export type TargetName = keyof Outside['shops'];

const SHOP_TIMEOUT_MS = 3000;

/** For this long after a payment changes, a read may still show it as it was. */
const READ_LAG_MS = 1500;

/** The providers and the shop's three targets, of which only `idempotent` de-duplicates. */
export class Outside {
  readonly providers = {
    stripe: new StripeSimulator(),
    adyen: new AdyenSimulator(),
    orsunpay: new OrsunPaySimulator(),
  };
  readonly shops = {
    checked: new ShopSimulator(),
    blind: new ShopSimulator(),
    idempotent: new ShopSimulator({ idempotent: true }),
  };
  readonly tokens = { shop: randomBytes(24).toString('hex'), ops: randomBytes(24).toString('hex') };
  /** While set, it decides the answers of the target that can be checked. */
  overrule: ShopSimulator['interfere'] = null;
  private readonly changedAt = new Map<string, number>();

  private get parties() {
    return [...Object.values(this.providers), ...Object.values(this.shops)];
  }

  async start() {
    await Promise.all(this.parties.map((party) => party.start()));
  }

  async stop() {
    await Promise.all(this.parties.map((party) => party.stop()));
  }

  config() {
    const { checked, blind, idempotent } = this.shops;
    const limits = { timeoutMs: SHOP_TIMEOUT_MS, concurrency: 32 };
    return {
      mode: 'test',
      reconciliationSchedule: 'off',
      sources: Object.fromEntries(
        SOURCES.map((name) => [name, { ...this.providers[name].sourceSettings(), readsPerSecond: 2000 }]),
      ),
      targets: {
        checked: { ...checked.targetSettings(), ...limits },
        blind: { ...blind.targetSettings({ check: false }), ...limits },
        idempotent: { ...idempotent.targetSettings({ check: false }), ...limits, idempotent: true },
      },
      users: Object.entries(this.tokens).map(([role, token]) => ({ name: role, role, token })),
    };
  }

  /** What must never be written down. Of the name, the part that no escaping can disguise. */
  planted() {
    const { stripe, adyen, orsunpay } = this.providers;
    return {
      "a customer's name": CUSTOMER.name.match(/^\w+/)![0],
      "a customer's e-mail address": CUSTOMER.email,
      "Stripe's key": stripe.apiKey,
      "Stripe's secret": stripe.webhookSecret,
      "Adyen's HMAC key": adyen.account.hmacKey,
      "Adyen's password": adyen.account.basicAuth.password,
      "Adyen's report key": adyen.account.reportApiKey,
      "OrsunPay's key": orsunpay.apiKey,
      "OrsunPay's secret": orsunpay.webhookSecret,
      "a target's secret": this.shops.checked.targetSettings().secret,
      "the shop's token": this.tokens.shop,
      "an operator's token": this.tokens.ops,
    };
  }

  noteChange(providerReference: string) {
    this.changedAt.set(providerReference, Date.now());
  }

  misbehave(dice: Dice, tally: Tally) {
    for (const [name, provider] of Object.entries(this.providers)) {
      const own = dice.for(name);
      provider.interfere = ({ path }) => this.spoilRead(path, own, tally);
    }
    for (const [name, shop] of Object.entries(this.shops)) {
      const own = dice.for(name);
      shop.interfere = (call) =>
        refuseIfOld(call) ?? (name === 'checked' ? this.overrule?.(call) : undefined) ?? spoilCall(call, own, tally);
    }
  }

  behave() {
    for (const provider of Object.values(this.providers)) provider.interfere = null;
    for (const shop of Object.values(this.shops)) shop.interfere = refuseIfOld;
  }

  private spoilRead(path: string, dice: Dice, tally: Tally): Interference | undefined {
    const lags = Date.now() - (this.changedAt.get(path.split('/')[3]) ?? 0) < READ_LAG_MS;
    if (lags && dice.chance(0.1)) return tally.note('stale reads', { stale: true });
    if (dice.chance(0.05)) return tally.note('slow reads', { holdUntil: sleep(dice.between(100, 2500)) });
    if (dice.chance(0.01)) return tally.note('failed reads', { status: dice.pick([500, 503, 'reset'] as const) });
    if (dice.chance(0.0005)) return tally.note('reads answered 429', { status: 429, retryAfterSeconds: 1 });
    return undefined;
  }
}

/** The duty that every shop has: to act within the timeout or not at all. On a busy machine, ours too can fall behind. */
function refuseIfOld({ signedAt }: ShopCall): ShopInterference | undefined {
  return Date.now() - signedAt.getTime() >= SHOP_TIMEOUT_MS ? { status: 503 } : undefined;
}

function spoilCall({ type }: ShopCall, dice: Dice, tally: Tally): ShopInterference | undefined {
  if (dice.chance(0.08)) return tally.note('calls turned away', { status: dice.pick([503, 503, 503, 429, 400]) });
  if (dice.chance(0.005)) return tally.note('calls answered too late', { holdUntil: sleep(SHOP_TIMEOUT_MS + 500) });
  if (!dice.chance(0.03)) return undefined;
  const act = type !== 'order.check' && dice.chance(0.6);
  return tally.note(act ? 'answers lost after acting' : 'answers lost without acting', {
    status: dice.pick([500, 'reset'] as const),
    act,
  });
}
