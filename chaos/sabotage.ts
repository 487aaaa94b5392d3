// A proof that cannot fail proves nothing. Each sabotage takes one safeguard out of a copy of the build.
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DIST } from '../test/support/service-process.js';
import { PROMISES, prove, type Size } from './proof.js';

interface Sabotage {
  patches: [file: string, find: RegExp, replacement: string][];
  /** The promise that must break. */
  breaks: string;
}

export const SABOTAGES: Record<string, Sabotage> = {
  'unique-index': {
    patches: [
      ['database/migrations/1799000000000-money-path.js', /,\s+CONSTRAINT one_row_per_event UNIQUE \(.*\)/g, ''],
      ['webhook-ingress/event-store.js', /ON CONFLICT \(key, source\) DO UPDATE .*/g, ''],
    ],
    breaks: PROMISES.events,
  },
  'lease-check': {
    patches: [
      ['payment-attempts/signals.js', /held\.has\(token \+ providerReference\)/g, 'true'],
      ['fulfilment/caller.js', /fulfilment\?\.leaseToken !== claim\.leaseToken/g, 'false'],
    ],
    breaks: PROMISES.effects,
  },
  'check-before-resending': {
    patches: [
      [
        'fulfilment/follow-answer.js',
        /if \(target\.checkUrl\)\s+return 'check';/g,
        "if (target.checkUrl) return 'send';",
      ],
    ],
    breaks: PROMISES.effects,
  },
};

/** True if the proof caught it. */
export async function sabotage(name: string, seed: string, size: Size) {
  const { patches, breaks } = SABOTAGES[name];
  const copy = mkdtempSync(join(tmpdir(), 'quittance-sabotage-'));
  try {
    cpSync(DIST, join(copy, 'dist'), { recursive: true });
    for (const shared of ['package.json', 'node_modules']) symlinkSync(join(DIST, '..', shared), join(copy, shared));
    for (const [file, find, replacement] of patches) {
      const code = readFileSync(join(copy, 'dist', file), 'utf8');
      const matches = code.match(find)?.length ?? 0;
      if (matches !== 1)
        throw new Error(`The sabotage ${name} no longer applies: ${file} has ${find} ${matches} times`);
      writeFileSync(join(copy, 'dist', file), code.replace(find, replacement));
    }

    console.log(`Without the safeguard ${name}:`);
    const isCaught = (await prove(seed, size, join(copy, 'dist')))[breaks].length > 0;
    console.log(`The sabotage ${name} was ${isCaught ? 'caught' : 'NOT CAUGHT'}.\n`);
    return isCaught;
  } finally {
    rmSync(copy, { recursive: true });
  }
}
