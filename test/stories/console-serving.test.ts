import { spawnSync } from 'node:child_process';
import { describe, expect, it } from '@jest/globals';
import { accessibilityFaults, sees, useBrowser } from '../support/browser.js';
import { tokenOf, useWorld } from '../support/world.js';

const open = useBrowser();
const test = useWorld();
const live = useWorld((file, world) => {
  const { reportUrl, reportApiKey, ...adyen } = world.adyen.sourceSettings();
  Object.assign(file, { mode: 'live', sources: { adyen } });
});

async function overviewOf({ url }: { url: string }) {
  const page = await open(`${url}/console`);
  await page.getByLabel('Personal token').fill(tokenOf('ops'));
  await page.keyboard.press('Enter');
  await sees(page.getByRole('main'), 'Never reconciled');
  return page;
}

describe('the console as it is served', () => {
  it('loads in under 250 KB, API answers included', async () => {
    const page = await overviewOf(test);
    const loads = (await page.evaluate(
      `['navigation', 'resource'].flatMap((type) => performance.getEntriesByType(type)).map((each) => each.toJSON())`,
    )) as { name: string; transferSize: number }[];
    expect(loads.find(({ name }) => name.endsWith('.js'))?.transferSize).toBeGreaterThan(10_000);
    expect(loads.reduce((bytes, { transferSize }) => bytes + transferSize, 0)).toBeLessThan(250_000);
  });

  it('has a page that is always fresh, and assets that are kept for good', async () => {
    const page = await test.as().get('/console/orders/a%2Fb.js');
    expect(page.headers.get('cache-control')).toBe('no-cache');
    const script = /src="([^"]+)"/.exec(page.body)![1];

    const [gzipped, plain] = [
      await test.as().get(script),
      await test.as().get(script, { 'accept-encoding': 'identity' }),
    ];
    expect(Object.fromEntries(gzipped.headers)).toMatchObject({
      'cache-control': 'public, max-age=31536000, immutable',
      'content-encoding': 'gzip',
      'content-type': 'text/javascript; charset=utf-8',
    });
    expect(plain.headers.has('content-encoding')).toBe(false);
    expect(plain.body).toBe(gzipped.body);
    expect(await test.as().get('/console/assets/of-an-older-release.js')).toMatchObject({ status: 404 });
  });

  it('allows only its own files, and no markup from strings', async () => {
    const policy = (await test.as().get('/console')).headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'.*frame-ancestors 'none'.*require-trusted-types-for 'script'/);
    expect(policy).not.toMatch(/unsafe|\*|:/);
  });

  it('looks different in test and in live mode', async () => {
    const [inTest, inLive] = [await overviewOf(test), await overviewOf(live)];
    expect([await inTest.title(), await inLive.title()]).toEqual([
      '[Test] Overview · Quittance',
      'Overview · Quittance',
    ]);
    await sees(inTest.getByRole('banner'), 'No real money');
    await sees(inLive.getByRole('banner'), /^QuittanceLive/);
    expect(await accessibilityFaults(inLive)).toEqual([]);
  });

  it('is typed by the current OpenAPI document', () => {
    const check = spawnSync(process.execPath, ['scripts/console-api-types.mjs', '--check'], { encoding: 'utf8' });
    expect({ status: check.status, says: check.stderr }).toEqual({ status: 0, says: '' });
  });
});
