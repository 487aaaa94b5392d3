import { readFileSync, statSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import { after, DAY } from '../../src/clock.js';
import { DeliveryCounts } from '../../src/webhook-ingress/delivery-counts.js';
import { useCommandLine } from '../support/command-line.js';
import { createDatabase, queryDatabase } from '../support/databases.js';
import { loadConfig } from '../../src/config/load-config.js';
import { startPostgres, startRedis } from '../support/private-servers.js';
import { useWorld } from '../support/world.js';

const { quittance, run, write, path } = useCommandLine();
const read = (name: string) => readFileSync(path(name), 'utf8');

describe('quittance', () => {
  it('has help for every command', async () => {
    const { stdout } = await quittance(['--help']);
    const commands = stdout.match(/(?<=^ {2})(?!help)[a-z]+/gm)!;
    expect(commands).toEqual(expect.arrayContaining(['init', 'doctor', 'serve', 'import']));
    for (const command of commands) {
      expect(await quittance([command, '--help'])).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(`Usage: quittance ${command}`),
      });
    }
  });
});

describe('quittance init', () => {
  it('writes fresh secrets that git does not see, that others cannot read, and that it does not print', async () => {
    await run('git', ['init']);
    write('.gitignore', 'node_modules');
    const { stdout } = await quittance(['init']);
    await quittance(['init', '--config', 'second/quittance.yaml']);

    const { stdout: untracked } = await run('git', ['ls-files', '--others', '--exclude-standard']);
    expect(untracked.trim().split('\n')).toEqual([
      '.gitignore',
      'quittance.yaml',
      'second/.gitignore',
      'second/quittance.yaml',
    ]);
    expect(read('.gitignore')).toMatch(/^node_modules\n/);
    expect(statSync(path('.env')).mode & 0o777).toBe(0o600);

    const secrets = Object.values(parseEnv(read('.env'))).filter(Boolean);
    expect(new Set(secrets).size).toBe(6);
    for (const secret of secrets) expect(stdout + read('quittance.yaml') + read('second/.env')).not.toContain(secret);
  });

  it('writes a configuration that is valid once its blanks are filled, with every commented key too', async () => {
    const { stdout } = await quittance(['init', '--provider', 'stripe', 'adyen', 'orsunpay']);
    const given = {
      STRIPE_WEBHOOK_SECRET: 'whsec_1',
      STRIPE_API_KEY: 'rk_test_1',
      ADYEN_MERCHANT_ACCOUNT: 'Shop',
      ADYEN_CAPTURE: 'automatic',
      ADYEN_HMAC_KEY: 'AB'.repeat(32),
      ORSUNPAY_WEBHOOK_SECRET: 'secret',
      ORSUNPAY_API_KEY: 'test_1',
      ORSUNPAY_API_URL: 'http://127.0.0.1',
    };
    expect(stdout).toContain(`fill in ${Object.keys(given).join(', ')}.`);
    const env = { ...parseEnv(read('.env')), ...given };
    expect((await loadConfig(path('quittance.yaml'), env)).sources.size).toBe(3);

    write('all.yaml', read('quittance.yaml').replace(/^( *)# (?=[a-z]\w+: )/gm, '$1'));
    const optional = { NOTIFICATION_URL: 'http://127.0.0.1', ADYEN_REPORT_API_KEY: 'key' };
    const { targets } = await loadConfig(path('all.yaml'), { ...env, ...optional });
    expect(targets.get('access')).toMatchObject({ idempotent: true, liveFrom: expect.any(String) });
  });

  it.each(['.env', 'quittance.yaml'])('leaves an existing %s alone', async (name) => {
    write(name, 'mine');
    expect(await quittance(['init'])).toMatchObject({ status: 1, stderr: expect.stringContaining('already exists') });
    expect(read(name)).toBe('mine');
  });
});

describe('quittance doctor', () => {
  const world = useWorld();
  const fault = (level: string, text: string) => new RegExp(`^${level} +${text}.*\\n +To mend: `, 'm');

  function doctor(change?: (file: any) => void, env: Record<string, string | undefined> = {}) {
    const file = world.configFile();
    change?.(file);
    write('quittance.yaml', JSON.stringify(file));
    return quittance(['doctor'], { ...world.environment(), ...env });
  }

  it('passes a sound set-up, and makes no table and no call but a check', async () => {
    const calls: string[] = [];
    world.access.interfere = ({ type }) => void calls.push(type);
    const url = await createDatabase();
    const { status, stdout } = await doctor(undefined, { DATABASE_URL: url });

    for (const subject of ['configuration', 'database', 'redis', 'source stripe', 'source orsunpay', 'target access']) {
      expect(stdout).toContain(`ok    ${subject}: `);
    }
    expect(status).toBe(0);
    expect(calls).toEqual(['order.check']);
    expect(await queryDatabase(url, `SELECT FROM pg_tables WHERE schemaname = 'public'`)).toEqual([]);
  });

  it('names every fault in one run, each with its mend, and quotes no secret', async () => {
    const [postgres, redis] = await Promise.all([startPostgres({ fsync: false }), startRedis()]);
    await redis.stop();
    await queryDatabase(postgres.url, 'CREATE TABLE orders ()');
    const wrongSecret = `whsec_${'A'.repeat(32)}`;
    const { status, stdout, stderr } = await doctor(
      ({ sources, targets }) => {
        sources.stripe.apiKey = 'rk_test_revoked';
        sources.orsunpay.apiKey = 'test_revoked';
        targets.access.secret = wrongSecret;
      },
      { DATABASE_URL: postgres.url, REDIS_URL: redis.url },
    ).finally(() => postgres.stop());

    expect(status).toBe(1);
    expect(stdout).toMatch(fault('FAIL', 'database: Commits are not durable: fsync is off'));
    expect(stdout).toMatch(fault('FAIL', 'database: It holds 1 table'));
    expect(stdout).toMatch(fault('FAIL', 'redis: It cannot be used'));
    expect(stdout).toMatch(fault('FAIL', 'source stripe: The provider refuses the key'));
    expect(stdout).toMatch(fault('FAIL', 'source orsunpay: The provider refuses the key'));
    expect(stdout).toMatch(fault('FAIL', 'target access: Its check failed: the shop answered 401'));
    for (const secret of ['revoked', wrongSecret, new URL(postgres.url).password]) {
      expect(stdout + stderr).not.toContain(secret);
    }
  });

  it('fails a key of the other mode', async () => {
    const { stdout } = await doctor(({ sources }) => (sources.stripe.apiKey = 'rk_live_1'));
    expect(stdout).toMatch(/^FAIL .*\n +sources.stripe.apiKey: is a live key, but the mode is test/);
  });

  it('fails a key that lacks one permission, and a check that always says done', async () => {
    world.stripe.forbidden.add('dispute');
    world.access.interfere = () => ({ body: { done: true } });
    const { stdout } = await doctor().finally(() => world.stripe.forbidden.clear());
    expect(stdout).toMatch(fault('FAIL', 'source stripe: '));
    expect(stdout).toMatch(fault('FAIL', 'target access: Its check says "done" of an order that does not exist'));
  });

  it('fails a refused signature until a delivery is accepted', async () => {
    const counts = world.services[0].app.get(DeliveryCounts);
    const { body, headers } = world.stripe.sign('{}', { secret: 'whsec_other' });
    await world.as().post('/webhooks/stripe', body, headers);
    await counts.flush();
    expect((await doctor()).stdout).toMatch(
      fault('FAIL', 'webhooks stripe: A delivery was refused as signature_mismatch'),
    );

    await world.settle('stripe', world.stripe.pay(await world.placeOrder()).events);
    await counts.flush();
    expect(await doctor()).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(fault('warn', 'webhooks stripe')),
    });
  });

  it('reads a .env as Notepad saves it, and lets the environment win', async () => {
    write('.env', `\uFEFFDATABASE_URL=${world.databaseUrl}\r\nEMPTY=\r\n# A comment\r\nREDIS_URL=nonsense\r\n`);
    const { stdout } = await doctor(undefined, { DATABASE_URL: undefined });
    expect(stdout).toContain('ok    database: Its tables are up to date.');
    expect(stdout).toContain('ok    redis: It answers.');
  });

  it('counts the shadowed orders that could not be compared', async () => {
    await world.restart(({ targets }) => (targets.access.liveFrom = after(world.clock.now(), DAY).toISOString()));
    const [agreed, missed, unanswered] = [await world.placeOrder(), await world.placeOrder(), await world.placeOrder()];
    world.access.grantByHand(agreed.reference);
    world.access.interfere = ({ reference }) => (reference === unanswered.reference ? { status: 500 } : undefined);
    await world.settle(
      'stripe',
      [agreed, missed, unanswered].flatMap((order) => world.stripe.pay(order).events),
    );

    const { stdout } = await doctor();
    expect(stdout).toContain('target access: In shadow mode');
    expect(stdout).toContain('Of 3 shadowed order(s), the old handler differs on 1, and the check failed for 1.');
  });
});
