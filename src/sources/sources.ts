import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Clock } from '../clock.js';
import { Config, ConfigError } from '../config/config.js';
import type { SourceSettings } from '../config/source-settings.js';
import { insert, sql } from '../database/sql.js';
import type { Provider } from '../providers/provider.js';
import { PROVIDERS } from '../providers/registry.js';
import { ReadBudget } from './read-budget.js';

/** One configured account at one provider. */
export interface Source {
  name: string;
  settings: SourceSettings;
  provider: Provider;
  budget: ReadBudget;
}

@Injectable()
export class Sources implements OnModuleInit, OnApplicationShutdown {
  readonly all: readonly Source[];

  constructor(
    private readonly db: DataSource,
    private readonly clock: Clock,
    config: Config,
  ) {
    this.all = [...config.sources].map(([name, settings]) => {
      const provider = PROVIDERS.get(settings.provider)?.connect(settings, config.mode);
      if (!provider) throw new ConfigError(`sources.${name}.provider is not known`);
      return { name, settings, provider, budget: new ReadBudget(db.manager, clock, name, settings.readsPerSecond) };
    });
  }

  find(name: string | null | undefined): Source | undefined {
    return this.all.find((source) => source.name === name);
  }

  async onModuleInit(): Promise<void> {
    const firstUses = this.all.map(({ name }) => ({ name, firstUsedAt: this.clock.now() }));
    await insert(this.db.manager, 'sources', firstUses, sql`ORDER BY name ON CONFLICT DO NOTHING`);
    for (const { budget } of this.all) await budget.forgiveRefusedKey();
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(this.all.map(({ provider }) => provider.close()));
  }
}
