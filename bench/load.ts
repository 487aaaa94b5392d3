import { once } from 'node:events';
import { connect, type Socket } from 'node:net';

const CONNECTIONS = 64;

export function encodeRequest(method: string, path: string, { headers, body }: { headers: object; body: string }) {
  const fields = Object.entries({ ...headers, host: 'localhost', 'content-length': Buffer.byteLength(body) });
  return Buffer.from(
    `${method} ${path} HTTP/1.1\r\n${fields.map((field) => `${field.join(': ')}\r\n`).join('')}\r\n${body}`,
  );
}

/**
 * Sends ready-made requests, one at a time on each connection, and fails on any answer but 2xx. It writes to bare
 * sockets because it shares the cores with what it measures, and an HTTP client costs about as much as our ingress.
 */
export class Load {
  private constructor(private readonly sockets: Socket[]) {}

  static async open(url: string, connections = CONNECTIONS) {
    const { hostname: host, port } = new URL(url);
    const sockets = Array.from({ length: connections }, () => connect({ host, port: Number(port), noDelay: true }));
    await Promise.all(sockets.map((socket) => once(socket, 'connect')));
    return new Load(sockets);
  }

  /** Gives the seconds that it took. */
  static async run(url: string, requests: Buffer[]) {
    const load = await Load.open(url);
    const startedAt = performance.now();
    await load.send(requests).finally(() => load.close());
    return (performance.now() - startedAt) / 1000;
  }

  /** Uses as many of the free connections as there are requests. */
  async send(requests: Buffer[]) {
    const taken = this.sockets.splice(0, requests.length);
    if (taken.length === 0) throw new Error('Every connection is still waiting for its answer');
    const queue = requests.values();
    await Promise.all(taken.map((socket) => work(socket, queue)));
    this.sockets.push(...taken);
  }

  close() {
    for (const socket of this.sockets) socket.destroy();
  }
}

function work(socket: Socket, queue: Iterator<Buffer, undefined>) {
  return new Promise<void>((resolve, reject) => {
    let answer = '';
    const sendNext = () => {
      const { value: request } = queue.next();
      if (request) return void socket.write(request);
      socket.off('data', read).off('error', reject);
      resolve();
    };
    const read = (chunk: Buffer) => {
      answer += chunk.toString('latin1');
      const bodyAt = answer.indexOf('\r\n\r\n') + 4;
      if (bodyAt < 4 || answer.length < bodyAt + Number(/content-length: (\d+)/i.exec(answer)?.[1])) return;
      if (!answer.startsWith('HTTP/1.1 2')) return reject(new Error(`A request was refused:\n${answer}`));
      answer = '';
      sendNext();
    };
    socket.on('data', read).on('error', reject);
    sendNext();
  });
}
