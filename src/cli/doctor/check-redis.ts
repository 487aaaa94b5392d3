import { once } from 'node:events';
import Queue from 'bull';
import { SECOND } from '../../clock.js';
import { failure, type Finding, ok } from './finding.js';

const SUBJECT = 'redis';

export async function checkRedis(url: string | null): Promise<Finding[]> {
  if (url === null) return [ok(SUBJECT, 'REDIS_URL is not set, so other processes find work at their next sweep.')];

  let queue: Queue.Queue | undefined;
  try {
    // Through Bull, so that the URL is read as the service reads it. No job is added.
    queue = new Queue('doctor', url, { redis: { retryStrategy: () => null } }).on('error', () => undefined);
    const signal = AbortSignal.timeout(5 * SECOND);
    await once(queue.client, 'ready', { signal });
    await Promise.race([queue.client.ping(), once(signal, 'abort').then(() => signal.throwIfAborted())]);
    return [ok(SUBJECT, 'It answers.')];
  } catch (error) {
    const { code, name, message } = error as NodeJS.ErrnoException;
    const cause = name === 'ReplyError' ? message.replace(/ .*/s, '') : (code ?? name);
    return [
      failure(
        SUBJECT,
        `It cannot be used (${cause}). Nothing is lost meanwhile, but work may wait a second longer.`,
        "Check REDIS_URL's host, port and password, or unset it.",
      ),
    ];
  } finally {
    for (const client of queue?.clients ?? []) client.disconnect();
  }
}
