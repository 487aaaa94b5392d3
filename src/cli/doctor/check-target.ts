import { randomUUID } from 'node:crypto';
import type { TargetSettings } from '../../config/config.js';
import type { Mode } from '../../config/source-settings.js';
import type { Fulfilment } from '../../fulfilment/fulfilment.js';
import { TargetClient } from '../../fulfilment/target-client.js';
import { failure, type Finding, ok, warning } from './finding.js';

/** Only the `checkUrl` is called: no call to `url` or `revokeUrl` is certain to be harmless. */
export async function checkTarget(name: string, settings: TargetSettings, mode: Mode): Promise<Finding[]> {
  const subject = `target ${name}`;
  const findings = [settings.checkUrl ? await tryCheck(name, settings, mode) : withoutCheck(subject, settings)];
  if (settings.liveFrom) {
    const liveFrom = new Date(settings.liveFrom);
    const state = liveFrom > new Date() ? 'In shadow mode: nothing is sent' : 'Live, except';
    findings.push(ok(subject, `${state} for money captured before ${liveFrom.toISOString()}.`));
  }
  return findings;
}

async function tryCheck(target: string, settings: TargetSettings, mode: Mode): Promise<Finding> {
  const subject = `target ${target}`;
  const client = new TargetClient(settings, mode);
  const madeUp = { orderReference: `quittance-doctor-${randomUUID()}`, target, generation: 1 };
  const answer = await client.check(madeUp as Fulfilment).finally(() => client.close());
  if (answer.kind === 'unanswered') {
    return failure(
      subject,
      `Its check failed: ${answer.what}.`,
      'See that the shop is up at checkUrl, has the same secret, and answers 200 {"done": false} for an order that it does not know.',
    );
  }
  if (answer.exists) {
    return failure(
      subject,
      'Its check says "done" of an order that does not exist, so real orders would go unfulfilled.',
      'Answer {"done": true} only when that order has its effect.',
    );
  }
  return ok(subject, 'Its check answers, and accepts our signature.');
}

function withoutCheck(subject: string, { idempotent }: TargetSettings): Finding {
  const consequence = idempotent
    ? 'A call whose answer is lost is sent again.'
    : 'Each lost answer will need a person.';
  return warning(
    subject,
    `It has no checkUrl, so it was not tried. ${consequence}`,
    'Add a check route and set checkUrl.',
  );
}
