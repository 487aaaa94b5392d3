import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { Injectable } from '@nestjs/common';
import { HttpProblem } from '../http/problem.js';

const BUILT = new URL('../../dist/console/public/', import.meta.url);

export interface ConsoleFile {
  plain: Buffer;
  gzipped: Buffer;
}

/** The built console, read and compressed once, on first use. A request only ever picks from these: it names no path. */
@Injectable()
export class ConsoleFiles {
  private files?: Promise<Map<string, ConsoleFile>>;

  async find(name: string): Promise<ConsoleFile | undefined> {
    this.files ??= readAll().catch((error: unknown) => {
      this.files = undefined;
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      throw new HttpProblem(404, 'console_not_built', 'The console has not been built. Run "npm run build".');
    });
    return (await this.files).get(name);
  }
}

async function readAll(): Promise<Map<string, ConsoleFile>> {
  const assets = await readdir(new URL('assets', BUILT));
  const files = new Map<string, ConsoleFile>();
  for (const name of ['index.html', ...assets.map((asset) => `assets/${asset}`)]) {
    const plain = await readFile(new URL(name, BUILT));
    files.set(name, { plain, gzipped: await promisify(gzip)(plain, { level: 9 }) });
  }
  return files;
}
