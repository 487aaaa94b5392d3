// Makes a fresh clone runnable: installs dependencies and, with --build, compiles. It skips whatever is up to date.
// It runs before any dependency exists, so it uses Node alone.
import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const BUILD_INPUTS = ['src', 'console', 'package-lock.json', 'tsconfig.json', 'nest-cli.json'];

const { values: options } = parseArgs({ options: { build: { type: 'boolean' } } });
process.chdir(join(import.meta.dirname, '..'));

// `npm ci` ends with the `prepare` script, which builds, so the second question is asked after it.
if (needsInstall()) npm('ci --include=dev --no-audit --no-fund');
if (options.build && needsBuild()) npm('run build');

function needsInstall() {
  // A linked node_modules belongs to another checkout, and `npm ci` would empty it.
  if (lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  return changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json');
}

function needsBuild() {
  return changedAt('dist/cli/main.js') < Math.max(...BUILD_INPUTS.map(changedAt));
}

/** The latest change at or below a path, or 0 if it is missing. A folder's own time tells of deleted files. */
function changedAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  return Math.max(stats.mtimeMs, ...readdirSync(path).map((name) => changedAt(join(path, name))));
}

function npm(command) {
  const { status } = spawnSync(`npm ${command}`, { shell: true, stdio: ['ignore', process.stderr, process.stderr] });
  if (status === 0) return;
  // A failed build may have written files, which the next run would take for up to date.
  rmSync('dist', { recursive: true, force: true });
  process.exit(status ?? 1);
}
