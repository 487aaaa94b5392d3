import { Command, Option } from 'commander';
import { configOption, readConfig } from './config-option.js';
import { stopOnSignal } from './stop-on-signal.js';

export const serveCommand = new Command('serve')
  .description('migrate the database and run the service')
  .addOption(configOption())
  .addOption(new Option('--only <part>', 'run one half of it').choices(['web', 'worker']))
  .addHelpText(
    'after',
    `
Environment:
  PORT, HOST    where to listen (3000, 127.0.0.1); a worker serves only /health, and only if PORT is set
  DATABASE_URL  PostgreSQL; without it, in test mode, an embedded one in ./.quittance
  REDIS_URL     optional; wakes other processes without waiting for their sweep
  LOG_LEVEL     info by default`,
  )
  .action(async ({ config: file, only }: { config: string; only?: 'web' | 'worker' }) => {
    const [config, { startService }, { log }] = await Promise.all([
      readConfig(file),
      import('../service.js'),
      import('../log.js'),
    ]);
    const service = await startService(config, { only });
    stopOnSignal(async () => {
      log.info('Finishing the work in hand');
      await service.stop();
      log.info('Stopped');
    });
    log.info(
      { url: service.url, mode: config.mode, only, database: config.databaseUrl ? 'PostgreSQL' : 'embedded' },
      'Ready',
    );
  });
