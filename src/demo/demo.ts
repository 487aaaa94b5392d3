import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, MINUTE } from '../clock.js';
import { Checkout } from './checkout.js';
import { playPastTrade, reconcile, tradingDays } from './past-trade.js';
import { Stage } from './stage.js';
import { STORIES_TAKE_MS, tellStories } from './stories.js';

/** `quittance demo`. Its clock starts in the past and only ever moves forwards, until it reaches the present. */
export class Demo {
  private readonly stopping = new AbortController();
  private readonly stage = new Stage(this.stopping.signal);
  private readonly checkout = new Checkout(this.stage);
  private playing: Promise<void> = Promise.resolve();

  constructor(private readonly print: (line: string) => void) {}

  /** Settles once the stories are told. The service keeps serving until `stop`. */
  run(env: NodeJS.ProcessEnv): Promise<void> {
    this.playing = this.play(env).catch((error: unknown) => {
      if (!this.stopping.signal.aborted) throw error;
    });
    return this.playing;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.playing.catch(() => undefined);
    this.checkout.stop();
    await this.stage.stop();
  }

  private async play(env: NodeJS.ProcessEnv): Promise<void> {
    const { stage, checkout, print } = this;
    const storiesBegin = after(new Date(), -STORIES_TAKE_MS);
    const days = tradingDays(after(storiesBegin, -10 * MINUTE));

    print('Quittance demo: the real service on an embedded database, with simulated providers and a simulated shop.');
    stage.clock.set(days[0] ?? storiesBegin);
    await stage.start(temporaryFolder(), env);
    print(`Listening on ${stage.url}. Playing some weeks of trade…\n`);
    await playPastTrade(stage, days);

    stage.clock.set(storiesBegin);
    await tellStories(stage, print);
    stage.clock.set(new Date());
    await reconcile(stage);
    await checkout.start();
    print(invitation(stage, checkout));
  }
}

function invitation({ url, tokens }: Stage, checkout: Checkout): string {
  return `
Open the console at ${url}/console and sign in with a token:
  support  ${tokens.support}
  ops      ${tokens.ops}
  finance  ${tokens.finance}
The shop's token, for the API at ${url}/docs:
  shop     ${tokens.shop}

See what needs a person:
  curl -H "Authorization: Bearer ${tokens.ops}" ${url}/v1/admin/cases

Make one more payment and watch it be fulfilled (or /pay/adyen, /pay/orsunpay):
  curl -X POST ${checkout.url}/pay/stripe

Get today's Adyen report to upload in the console. It holds a payment whose webhook was lost:
  curl -OJ ${checkout.url}/adyen-report

Ready. Ctrl-C stops the demo and deletes its data.`;
}

/** Removed however the process ends, short of being killed. */
function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'quittance-demo-'));
  process.on('exit', () => {
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}
