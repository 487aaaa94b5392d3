import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { apiClient } from '../support/api-client.js';
import { DIST, ServiceProcess } from '../support/service-process.js';

const CHECKOUT = dirname(DIST);
const manifest = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
const folder = mkdtempSync(join(tmpdir(), 'quittance-installation-'));
const installed = join(folder, 'package');
let files: string[];

// As npm would install the tarball, but without a registry: only the declared dependencies can be resolved.
beforeAll(() => {
  // Packing runs `prepare`, which would rebuild dist/ under the other stories. So a copy without scripts is packed.
  const copy = join(folder, 'copy');
  for (const name of [...manifest.files, 'LICENSE'].filter((each) => existsSync(join(CHECKOUT, each)))) {
    cpSync(join(CHECKOUT, name), join(copy, name), { recursive: true });
  }
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  const output = execFileSync('npm', ['pack', '--json', '--offline', './copy'], { cwd: folder, encoding: 'utf8' });
  const [tarball] = Object.values<any>(JSON.parse(output));
  files = tarball.files.map(({ path }: { path: string }) => path);
  execFileSync('tar', ['-xzf', tarball.filename], { cwd: folder });

  for (const name of Object.keys(manifest.dependencies)) {
    mkdirSync(dirname(join(folder, 'node_modules', name)), { recursive: true });
    symlinkSync(join(CHECKOUT, 'node_modules', name), join(folder, 'node_modules', name));
  }
});

afterAll(() => rmSync(folder, { recursive: true }));

it('packs the command and the licence, and no test or secret', () => {
  expect(files).toEqual(expect.arrayContaining([manifest.bin.quittance, 'LICENSE', 'CHANGELOG.md']));
  expect(files.filter((file) => /\.(spec|test)\.|\.env$/.test(file))).toEqual([]);
});

it('imports no package that is only a development dependency', () => {
  const imported = files
    .filter((file) => /^dist\/(?!console\/public\/).*\.js$/.test(file))
    .flatMap((file) => [
      ...readFileSync(join(installed, file), 'utf8').matchAll(/(?:from |import[ (])['"]((?:@[\w-]+\/)?[\w-]+)[/'"]/g),
    ])
    .map(([, name]) => name);
  expect(imported).toContain('commander');
  expect(imported.filter((name) => !(name in manifest.dependencies))).toEqual([]);
});

it('serves from outside the checkout, console included', async () => {
  const stripe = { provider: 'stripe', webhookSecrets: ['whsec_1'], apiKey: 'rk_test_1', apiUrl: 'http://127.0.0.1:9' };
  const config = { mode: 'test', reconciliationSchedule: 'off', sources: { stripe } };
  const service = await ServiceProcess.start({ config, dist: join(installed, 'dist') });
  try {
    const anyone = apiClient(() => service.url);
    expect(await anyone.get('/health/ready')).toMatchObject({ status: 200 });
    expect((await anyone.get('/openapi.json')).body.info.version).toBe(manifest.version);
    const [script] = /\/console\/assets\/[^"]+\.js/.exec((await anyone.get('/console')).body)!;
    expect(await anyone.get(script)).toMatchObject({ status: 200 });
  } finally {
    await service.stop();
  }
});
