import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import type { BrowserContextOptions, Page } from 'playwright-core';
import type { Role } from '../../src/config/config.js';
import { ShopSimulator } from '../../src/simulator/shop-simulator.js';
import { accessibilityFaults, button, region, sees, useBrowser } from '../support/browser.js';
import { reconciling, textOf } from '../support/reconciling.js';
import { gate } from '../support/until.js';
import { type Order, orderPath, tokenOf, useWorld } from '../support/world.js';

// The warehouse cannot be asked whether it has shipped.
const warehouse = new ShopSimulator();
beforeAll(() => warehouse.start());
afterAll(() => warehouse.stop());
const world = useWorld((file) => (file.targets.warehouse = warehouse.targetSettings({ check: false })));
const reconciler = reconciling(world);
const open = useBrowser();

async function signIn(role: Role, path = '', options?: BrowserContextOptions) {
  const page = await open(`${world.url}/console${path}`, options);
  await page.getByLabel('Personal token').fill(` ${tokenOf(role)} `);
  await page.keyboard.press('Enter');
  await page.getByRole('search').waitFor();
  return page;
}

const place = (terms?: Partial<Order>) => world.placeOrder({ targets: ['access'], ...terms });

/** Paid, and refused by a shop that has been mended since. */
async function refusedOrder(terms?: Partial<Order>) {
  const order = await place(terms);
  world.access.interfere = ({ type }) => (type === 'order.fulfil' ? { status: 404 } : undefined);
  await world.settle('stripe', world.stripe.pay(order).events);
  world.access.interfere = null;
  return order;
}

/** Paid and shipped, but the warehouse's answer was lost. */
async function unansweredOrder() {
  const order = await world.placeOrder({ targets: ['warehouse'] });
  warehouse.interfere = () => ({ status: 'reset', act: true });
  await world.settle('stripe', world.stripe.pay(order).events);
  warehouse.interfere = null;
  return order;
}

async function search(page: Page, text: string) {
  await page.getByRole('searchbox').fill(text);
  await page.keyboard.press('Enter');
}

async function submitNote(page: Page, note: string, submit: string) {
  await page.getByRole('textbox', { name: 'Note' }).fill(note);
  await button(page, submit).click();
}

const rowOf = (page: Page, { reference }: Order) =>
  page.getByRole('row').filter({ has: page.getByRole('link', { name: reference, exact: true }) });

describe('signing in', () => {
  it('says what is wrong with a token, and forgets the right one on signing out', async () => {
    const page = await open(`${world.url}/console`);
    const field = page.getByLabel('Personal token');
    expect(await field.getAttribute('type')).toBe('password');
    for (const [token, answer] of [
      ['mistyped', 'not known here'],
      [tokenOf('shop'), 'belongs to a program'],
      [`“${tokenOf('ops')}”`, 'not known here'],
    ]) {
      await field.fill(token);
      await field.press('Enter');
      await sees(page.getByRole('alert'), answer);
    }
    expect(await accessibilityFaults(page)).toEqual([]);

    await field.fill(tokenOf('ops'));
    await field.press('Enter');
    await sees(page.getByRole('main'), 'No case needs a person', 'Never reconciled', 'No paid orders');
    await page.reload();
    await button(page, 'Sign out').click();
    await field.waitFor();
    expect(await page.evaluate('sessionStorage.length + localStorage.length + document.cookie.length')).toBe(0);
  });
});

describe('support', () => {
  it("finds an order by the provider's id, by keyboard, and may hand it over but not retry it", async () => {
    const order = await refusedOrder({ amountMinor: 7800, currency: 'JPY' });
    const [{ providerReference, dashboardUrl }] = (await world.order(order)).attempts;
    const page = await signIn('support');
    await page.keyboard.press('/');
    await page.keyboard.type(providerReference);
    await page.keyboard.press('Enter');

    await sees(page.getByRole('heading', { level: 1 }), order.reference);
    await sees(region(page, 'Money'), /¥7,800JPYPaid/);
    await sees(region(page, 'Fulfilment'), 'Failed');
    await sees(region(page, 'Open cases'), 'Owner ops', 'Mend the cause at access');
    expect(await page.getByRole('link', { name: providerReference }).getAttribute('href')).toBe(dashboardUrl);
    expect(await region(page, 'Open cases').getByRole('button').allTextContents()).toEqual([
      'Resolve',
      'Assign',
      'Add a note',
    ]);

    await button(page, 'Assign').press('Enter');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await sees(region(page, 'Open cases'), 'Owner the-support');

    await page.getByRole('link', { name: 'Work queue' }).click();
    await button(page, 'Mine').click();
    await page.reload();
    await rowOf(page, order).waitFor();
    expect(page.url()).toBe(`${world.url}/console/queue?owner=the-support`);
    expect(await button(page, 'Retry all…').count()).toBe(0);
    await button(page, 'My team’s').click();
    await sees(page.getByRole('main'), 'No case matches');
  });

  it('asks the providers about an order whose webhook was lost', async () => {
    const order = await place({ amountMinor: 150050, currency: 'HUF' });
    world.stripe.pay(order);
    const page = await signIn('support', orderPath(order, '/orders'));
    await sees(region(page, 'Money'), '1,500.50', 'Unpaid');
    await button(page, 'Ask the providers').click();
    await button(page, 'Ask now').click();
    await button(page, 'Back to the order').click();
    await sees(region(page, 'Open cases'), 'Reconciliation difference');
    expect(await button(page, 'Apply').count()).toBe(0);
  });

  it('sees references and notes as the text that they are', async () => {
    const reference = '<img src=x onerror=alert(1)> "Zoë" 100% a%20b/c?d#e&f+g';
    const note = '<script>alert(1)</script>\n<b>bold</b> &amp; [link](javascript:alert(1))';
    await refusedOrder({ reference });
    const page = await signIn('support');
    await search(page, reference);
    await button(page, 'Add a note').click();
    await submitNote(page, note, 'Save the note');
    await page.locator('blockquote').waitFor();
    await page.reload();

    expect(await page.locator('blockquote').textContent()).toBe(note);
    expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe(reference);
    expect(await page.locator('main :is(img, script, b)').count()).toBe(0);
  });
});

describe('ops', () => {
  it('retries a case from the queue, and the order is fulfilled once', async () => {
    const order = await refusedOrder();
    const page = await signIn('ops', '/queue?reason=fulfilment_failed');
    await rowOf(page, order).getByRole('link', { name: 'Fulfilment failed' }).click();
    await button(page, 'Retry').click();
    await submitNote(page, 'The shop is mended.', 'Retry now');
    await sees(page.getByRole('dialog'), 'was retried', 'the-ops', 'Closed');
    await page.keyboard.press('Escape');
    await rowOf(page, order).waitFor({ state: 'detached' });

    await world.drain();
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });
    expect(page.url()).toBe(`${world.url}/console/queue?reason=fulfilment_failed`);
  });

  it('is refused a retry that could ship twice, and is shown the way forward', async () => {
    const order = await unansweredOrder();
    const page = await signIn('ops', '/queue?view=events');
    await rowOf(page, order).getByRole('link', { name: 'Fulfilment unknown' }).first().click();
    await button(page, 'Retry').click();
    await submitNote(page, 'The customer is waiting.', 'Retry now');
    await sees(page.getByRole('alert'), 'The retry was refused', 'could fulfil twice');
    expect(await accessibilityFaults(page)).toEqual([]);

    await button(page, 'Resolve as “Done by hand”').click();
    expect(await accessibilityFaults(page)).toEqual([]);
    await submitNote(page, 'The parcel has left.', 'Close the case');
    await sees(page.getByRole('dialog'), 'decided by the-ops');
    await world.drain();
    expect((await world.order(order)).fulfilments).toMatchObject([{ status: 'done' }]);
    expect(warehouse.effectsFor(order.reference)).toBe(1);
  });

  it('sees a dry run before a bulk retry', async () => {
    const orders = [await refusedOrder(), await refusedOrder(), await unansweredOrder()];
    for (const order of orders) {
      const [{ id }] = await world.casesOf(order);
      await world.as('ops').post(`/v1/admin/cases/${id}/assign`, { owner: 'night-shift' });
    }
    const effects = () =>
      orders.map(({ reference }) => world.access.effectsFor(reference) + warehouse.effectsFor(reference));
    const page = await signIn('ops', '/queue?owner=night-shift');
    await button(page, 'Retry all…').click();
    await sees(page.getByRole('dialog'), '3 cases found', /Would go ahead2/, /May have taken effect already1/);
    await world.drain();
    expect(effects()).toEqual([0, 0, 1]);

    await submitNote(page, 'After the outage.', 'Retry 2 cases');
    await sees(page.getByRole('dialog'), 'Finished', /Went ahead2/);
    await world.drain();
    expect(effects()).toEqual([1, 1, 1]);
  });
});

describe('finance', () => {
  it('reconciles, applies a difference and downloads the month', async () => {
    const order = await place({ amountMinor: 123456, currency: 'CHF' });
    world.stripe.pay(order);
    world.clock.advance(10 * 60_000);
    const page = await signIn('finance', '/reconciliation');
    await button(page, 'Reconcile now').click();
    await button(page, 'Start').click();
    await sees(region(page, 'Runs'), 'the-finance', 'Complete');
    await sees(rowOf(page, order), 'No such payment', '1,234.56 captured');
    expect(await world.outcome(order)).toMatchObject({ status: 'unpaid', effects: 0 });

    await rowOf(page, order).getByRole('link', { name: 'Review' }).click();
    await button(page, 'Apply').click();
    await submitNote(page, 'It is in the dashboard.', 'Apply now');
    await sees(page.getByRole('dialog'), 'Closed');
    await world.drain();
    expect(await world.outcome(order)).toEqual({ status: 'paid', effects: 1, cases: [] });

    const month = (await world.order(order)).attempts[0].capturedAt.slice(0, 7);
    await page.goto(`${world.url}/console/totals?month=${month}`);
    await sees(region(page, 'stripe').getByRole('row'), /Ours.*1,234\.56/, /Provider’s.*1,234\.56/);
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download CSV').click()]);
    expect(download.suggestedFilename()).toBe(`quittance-totals-${month}.csv`);
    expect(readFileSync(await download.path(), 'utf8')).toMatch(/stripe,CHF,.*1234\.56/);
  });

  it('uploads an Adyen report, after being told what is wrong with another file', async () => {
    const order = await place();
    world.adyen.pay(order);
    const report = world.adyen.publishAccountingReport();
    const page = await signIn('finance', '/reconciliation?source=adyen');
    const upload = async (name: string, text: string) => {
      await page.locator('[type=file]').setInputFiles({ name, mimeType: 'text/csv', buffer: Buffer.from(text) });
      await button(page, 'Upload').click();
    };

    await button(page, 'Upload a report').click();
    await upload('holidays.csv', 'Day,Name\n1,New Year\n');
    await sees(page.getByRole('alert'), 'payment accounting report');
    await upload(report.name, await textOf(report));
    await sees(region(page, 'Runs'), report.name, '1 payment checked, 1 difference');
    await sees(rowOf(page, order), 'Missing here', '€49.00 captured');
  });
});

describe('every view', () => {
  it('shows that it is loading, says when it cannot, and recovers', async () => {
    const page = await signIn('ops');
    const outage = gate();
    await page.route('**/v1/admin/cases?*', (route) => outage.opened.then(() => route.abort()));
    await page.getByRole('link', { name: 'Work queue' }).click();
    await page.getByRole('status', { name: 'Loading' }).waitFor();
    outage.open();
    await sees(page.getByRole('alert'), 'Quittance did not answer');
    await page.unrouteAll();
    await button(page, 'Try again').click();
    await page.getByRole('alert').waitFor({ state: 'detached' });

    await search(page, 'no-such-order');
    await page.getByRole('link', { name: 'ask the providers about it' }).click();
    await sees(page.getByRole('main'), 'We have not heard of this order');
  });

  it.each([
    ['on a desktop, in light', { viewport: { width: 1280, height: 800 }, colorScheme: 'light' }],
    ['on a phone, in dark', { viewport: { width: 360, height: 740 }, colorScheme: 'dark' }],
  ] as const)(
    'is accessible and fits %s',
    async (_, options) => {
      const order = await refusedOrder({ reference: options.colorScheme.padEnd(200, 'W') });
      world.stripe.pay(await place());
      world.clock.advance(10 * 60_000);
      await reconciler.run('stripe');
      const [difference] = await world.cases({ reason: 'reconciliation_difference' });
      const page = await signIn('ops', '', options);

      for (const [path, text] of [
        ['', 'payments checked'],
        ['/search?q=order', 'Registered'],
        [orderPath(order, '/orders'), 'Timeline'],
        ['/queue', order.reference],
        ['/queue?view=events', order.reference],
        [`/cases/${difference.id}`, 'History'],
        ['/reconciliation', 'Missing here'],
        ['/totals?source=stripe&currency=EUR', 'captured'],
        ['/totals', 'Charged back'],
      ]) {
        await page.goto(`${world.url}/console${path}`);
        await sees(page.locator('body'), text);
        const overflow = await page.evaluate('Math.max(0, document.documentElement.scrollWidth - innerWidth)');
        expect({ path, overflow, faults: await accessibilityFaults(page) }).toEqual({ path, overflow: 0, faults: [] });
      }
    },
    120_000,
  );
});
