// A real PostgreSQL and a real Redis of one's own, on loopback, for the tests, the benchmarks and the chaos run.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const run = promisify(execFile);
const IS_ROOT = process.getuid?.() === 0;
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

export async function startPostgres({ fsync = true, settings = {} } = {}) {
  const initdb = requireProgram('initdb', { debianPackage: 'postgresql', alsoIn: debianPostgresFolders });
  const program = (name) => join(dirname(realpathSync(initdb)), name);
  // PostgreSQL refuses to run as root, and on macOS without a valid locale.
  const owner = { ...(IS_ROOT ? idsOf('nobody') : {}), env: { ...process.env, LC_ALL: 'C' } };
  const { folder, remove } = temporaryFolder('postgres', owner, program('pg_ctl'), 'stop -D data -m immediate');
  const inFolder = { ...owner, cwd: folder };
  const pgCtl = async (...args) => void (await run(program('pg_ctl'), [...args, '-D', 'data', '-w'], inFolder));
  const start = () => pgCtl('start', '-l', 'log').catch(failWithLog(folder));

  const [port, password] = [await freePort(), randomBytes(16).toString('hex')];
  writeFileSync(join(folder, 'password'), password, { mode: 0o600 });
  if (IS_ROOT) chownSync(join(folder, 'password'), owner.uid, owner.gid);
  const identity = ['--username=postgres', '--auth=password', '--pwfile=password'];
  await run(initdb, ['-D', 'data', ...identity, '--encoding=UTF8', '--locale=C', '--no-sync'], inFolder);
  const configuration = Object.entries({
    listen_addresses: '127.0.0.1',
    port,
    unix_socket_directories: '',
    max_connections: 200,
    fsync,
    ...settings,
  });
  const lines = configuration.map(([name, value]) => `${name} = '${value}'\n`);
  writeFileSync(join(folder, 'data', 'postgresql.conf'), lines.join(''), { flag: 'a' });
  await start();

  return {
    url: `postgres://postgres:${password}@127.0.0.1:${port}/postgres`,
    program,
    crash: () => pgCtl('stop', '-m', 'immediate'),
    restart: start,
    stop: remove,
  };
}

export async function startRedis() {
  const server = requireProgram('redis-server', { debianPackage: 'redis-server' });
  const client = requireProgram('redis-cli', { debianPackage: 'redis-tools' });
  // Commands go through a socket in the folder, so they can reach no other Redis.
  const { folder, remove } = temporaryFolder('redis', {}, client, '-s socket shutdown nosave');
  const command = async (...args) => (await run(client, ['-s', 'socket', ...args], { cwd: folder })).stdout;
  const isUp = async () => (await command('ping').catch(() => '')).includes('PONG');
  const port = await freePort();

  async function start() {
    const address = ['--bind', '127.0.0.1', '--port', String(port), '--unixsocket', 'socket'];
    const files = ['--save', '', '--logfile', 'log', '--pidfile', 'pid'];
    await run(server, [...address, ...files, '--daemonize', 'yes'], { cwd: folder });
    await until(isUp).catch(failWithLog(folder));
  }
  await start();

  return {
    url: `redis://127.0.0.1:${port}`,
    flush: async () => void (await command('flushall')),
    crash: async () => void (await command('shutdown', 'nosave')),
    restart: start,
    stop: remove,
  };
}

export function requireProgram(name, { debianPackage, alsoIn = () => [] }) {
  const find = () =>
    [...(process.env.PATH ?? '').split(delimiter), ...alsoIn()].map((folder) => join(folder, name)).find(existsSync);

  if (!find() && IS_ROOT && existsSync('/etc/debian_version')) installDebianPackage(debianPackage);
  const path = find();
  if (path) return path;
  throw new Error(
    `${name} is needed and is not on PATH. On Debian or Ubuntu, run "sudo apt-get install ${debianPackage}". ` +
      `Elsewhere, install your system's ${debianPackage} package and put ${name} on PATH.`,
  );
}

function installDebianPackage(name) {
  process.stderr.write(`Installing the Debian package ${name}\n`);
  const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }, stdio: ['ignore', 'ignore', 'pipe'] };
  const patiently = ['-qq', '-o', 'DPkg::Lock::Timeout=300'];
  execFileSync('apt-get', [...patiently, 'update'], options);
  execFileSync('apt-get', [...patiently, 'install', '--yes', '--no-install-recommends', name], options);
}

/** Debian keeps the server's programs off PATH. Newest version first. */
function debianPostgresFolders() {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  return versions.sort((a, b) => b - a).map((version) => join(DEBIAN_POSTGRES, version, 'bin'));
}

/**
 * A folder with a janitor: a shell that waits for its input to end, then stops the server and deletes the folder.
 * Its input also ends when this process dies, so neither Ctrl-C nor `kill -9` leaves anything behind.
 */
function temporaryFolder(name, owner, stopProgram, stopArguments) {
  const folder = mkdtempSync(join(tmpdir(), `quittance-${name}-`));
  if (owner.uid !== undefined) chownSync(folder, owner.uid, owner.gid);
  const janitor = spawn('sh', ['-c', `read _; "$0" ${stopArguments}; rm -rf "$1"`, stopProgram, folder], {
    ...owner,
    cwd: folder,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const removed = once(janitor, 'exit');
  janitor.unref();
  janitor.stdin.unref();

  async function remove() {
    janitor.ref();
    janitor.stdin.end();
    await removed;
  }
  return { folder, remove };
}

/** Below the range that the system hands out, so that nothing takes the port while its server is down. */
export async function freePort() {
  const port = randomInt(20_000, 32_000);
  const probe = createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
  } catch (error) {
    if (error.code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await once(probe.close(), 'close');
  return port;
}

async function until(condition) {
  for (let tries = 0; tries < 400; tries += 1) {
    if (await condition()) return;
    await sleep(25);
  }
  throw new Error('Timed out');
}

function failWithLog(folder) {
  return (cause) => {
    throw new Error(`The server did not start:\n${readFileSync(join(folder, 'log'), 'utf8')}`, { cause });
  };
}

function idsOf(user) {
  const id = (flag) => Number(execFileSync('id', [flag, user], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}
