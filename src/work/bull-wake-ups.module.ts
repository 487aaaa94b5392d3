import { BullModule, InjectQueue } from '@nestjs/bull';
import { type DynamicModule, Injectable, Module } from '@nestjs/common';
import type { Queue } from 'bull';
import { DataSource } from 'typeorm';
import { log } from '../log.js';
import { WakeUps } from './wake-ups.js';

const QUEUE = 'wake-ups';

/** Wake-ups of one kind that follow each other more closely than this are sent as one. */
const COALESCE_MS = 20;

/** With no worker listening, jobs would pile up in Redis. This many waiting say all that more could. */
const MAX_WAITING = 100;

@Injectable()
class BullWakeUps implements WakeUps {
  /** The kinds being sent, each with whether it has been asked for again since. */
  private readonly sending = new Map<string, boolean>();
  private reachable = true;

  constructor(@InjectQueue(QUEUE) private readonly queue: Queue<{ kind: string }>) {
    queue.on('error', (err) => {
      if (this.reachable) log.warn({ err }, 'Redis is unreachable; sweeps carry the work meanwhile');
      this.reachable = false;
    });
    queue.client.on('ready', () => (this.reachable = true));

    // Bull's own close waits for Redis to answer, which it may never do. There is no job worth waiting for.
    Object.assign(queue, {
      onApplicationShutdown: () => {
        void queue.close(true).catch(() => undefined);
        for (const client of queue.clients) client.disconnect();
      },
    });
  }

  send(kind: string): void {
    const underWay = this.sending.has(kind);
    this.sending.set(kind, underWay);
    if (underWay) return;

    void this.add(kind)
      .catch(() => undefined)
      .then(() => {
        setTimeout(() => {
          const again = this.sending.get(kind);
          this.sending.delete(kind);
          if (again) this.send(kind);
        }, COALESCE_MS).unref();
      });
  }

  listen(onWakeUp: (kind: string) => void): void {
    this.queue
      .process(({ data: { kind } }) => {
        onWakeUp(kind);
        return Promise.resolve();
      })
      .catch(() => undefined); // Reported by the queue's error event.
  }

  /** No `jobId`: Bull would drop a job whose twin is still active, and that may be the one that matters. */
  private async add(kind: string): Promise<void> {
    // While Redis is down, `add` hangs rather than fails.
    if (this.queue.client.status !== 'ready' || (await this.queue.getWaitingCount()) >= MAX_WAITING) return;
    await this.queue.add({ kind }, { removeOnComplete: true, removeOnFail: true });
  }
}

@Module({ providers: [{ provide: WakeUps, useClass: BullWakeUps }], exports: [WakeUps] })
export class BullWakeUpsModule {
  /** The prefix keeps installations that share a Redis from taking each other's wake-ups. */
  static on(url: string, prefix: string): DynamicModule {
    return {
      module: BullWakeUpsModule,
      imports: [
        BullModule.registerQueueAsync({
          name: QUEUE,
          // Nest closes nothing after a start that the database refused, so Redis is not opened before that.
          inject: [DataSource],
          useFactory: () => ({ url, prefix, redis: { maxRetriesPerRequest: null } }),
        }),
      ],
    };
  }
}
