import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Config, ConfigError } from '../config/config.js';
import { query, sql } from '../database/sql.js';
import { TARGET_REMOVED } from './follow-demand.js';
import { TargetClient } from './target-client.js';

@Injectable()
export class Targets implements OnModuleInit, OnApplicationShutdown {
  readonly clients: ReadonlyMap<string, TargetClient>;

  constructor(
    private readonly db: DataSource,
    { targets, mode }: Config,
  ) {
    this.clients = new Map([...targets].map(([name, settings]) => [name, new TargetClient(settings, mode)]));
  }

  /** Work for a target that is gone would wait for ever. What became owed only after its removal has a case instead. */
  async onModuleInit(): Promise<void> {
    const [orphaned] = await query<{ target: string; count: number }>(
      this.db.manager,
      sql`SELECT target, count(*) FROM fulfilments
          WHERE status IN ('pending', 'unknown', 'failed') AND target <> ALL(${[...this.clients.keys()]})
            AND last_answer IS DISTINCT FROM ${TARGET_REMOVED}
          GROUP BY target`,
    );
    if (!orphaned) return;
    throw new ConfigError(
      `targets.${orphaned.target} is missing, but ${orphaned.count} call(s) are still owed to it. Put it back until they are done or resolved.`,
    );
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([...this.clients.values()].map((client) => client.close()));
  }
}
