import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';
import { DIST } from './service-process.js';

type Environment = Record<string, string | undefined>;

/** An empty folder for each story, in which `quittance` runs as built, with no variable that the story does not give. */
export function useCommandLine() {
  let folder: string;
  beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'quittance-command-'))));
  afterEach(() => rmSync(folder, { recursive: true }));

  const path = (name = '') => join(folder, name);
  const run = (program: string, args: string[], env: Environment = {}) =>
    new Promise<{ status: number; stdout: string; stderr: string }>((resolve) => {
      const options = { cwd: folder, env: { PATH: process.env.PATH, ...env }, timeout: 50_000 };
      execFile(program, args, options, (error, stdout, stderr) => {
        resolve({ status: error ? Number(error.code ?? -1) : 0, stdout, stderr });
      });
    });

  return {
    path,
    run,
    quittance: (args: string[], env?: Environment) => run(process.execPath, [join(DIST, 'cli/main.js'), ...args], env),
    write(name: string, content: string | Buffer) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), content, { mode: 0o600 });
    },
  };
}
