import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { requireProgram } from './private-servers.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** One Chromium for a file. A story fails if its page throws, breaks the content security policy or calls another host. */
export function useBrowser() {
  let browser: Browser;
  const faults: string[] = [];

  beforeAll(async () => {
    const executablePath = process.env.CHROMIUM ?? requireProgram('chromium', { debianPackage: 'chromium' });
    browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  }, 600_000);
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  return async function open(url: string, options?: BrowserContextOptions) {
    const page = await browser.newPage({ locale: 'en-GB', ...options });
    page.setDefaultTimeout(20_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => {
      // The API's refusals are logged too, and stories provoke them.
      if (message.type() === 'error' && !message.text().startsWith('Failed to load')) faults.push(message.text());
    });
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== new URL(url).origin) faults.push(`Requested ${request.url()}`);
    });
    await page.goto(url);
    return page;
  };
}

export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

/** Waits until the element shows each text. */
export async function sees(element: Locator, ...texts: (string | RegExp)[]) {
  for (const hasText of texts) await element.filter({ hasText }).first().waitFor();
}

export async function accessibilityFaults(page: Page) {
  await page.evaluate(AXE);
  // Preloading fetches the style sheet again, which only slows it down.
  const { violations } = (await page.evaluate('axe.run({ preload: false })')) as any;
  return violations.flatMap(({ id, nodes }: any) => nodes.map(({ html }: any) => `${id}: ${html}`));
}
