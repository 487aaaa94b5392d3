import { createHash } from 'node:crypto';
import { type DynamicModule, Module } from '@nestjs/common';
import { ScheduleModule } from '@nestjs/schedule';
import type { Config } from '../config/config.js';
import { NO_WAKE_UPS, WakeUps } from './wake-ups.js';
import { Workers } from './workers.js';

@Module({ imports: [ScheduleModule.forRoot()], providers: [Workers], exports: [Workers] })
export class WorkModule {
  static async for({ mode, databaseUrl, redisUrl }: Config): Promise<DynamicModule> {
    const module = { module: WorkModule, global: true };
    if (!redisUrl) return { ...module, providers: [{ provide: WakeUps, useValue: NO_WAKE_UPS }] };

    const { BullWakeUpsModule } = await import('./bull-wake-ups.module.js');
    const databaseName = /[^/]*?(?=\?|$)/.exec(databaseUrl ?? '')?.[0] ?? '';
    const installation = createHash('sha256').update(databaseName).digest('hex').slice(0, 8);
    return { ...module, imports: [BullWakeUpsModule.on(redisUrl, `quittance:${mode}:${installation}`)] };
  }
}
