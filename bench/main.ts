import { availableParallelism } from 'node:os';
import { Argument, Command } from 'commander';
import { createDatabase, queryDatabase } from '../test/support/databases.js';
import { startPostgres, startRedis } from '../test/support/private-servers.js';
import { acknowledgements, payments, providers } from './against-peer.js';
import { print } from './figures.js';
import { seedHistory } from './seed-history.js';
import { Stage } from './stage.js';
import { backlog, latency, secondWorker, startAndIdle } from './waiting-times.js';

// `providers` leaves unfinished payments behind, so it comes last.
const MEASUREMENTS = {
  acknowledgements,
  payments,
  backlog,
  latency,
  'second-worker': secondWorker,
  start: startAndIdle,
  providers,
};
type Name = keyof typeof MEASUREMENTS;
const NAMES = Object.keys(MEASUREMENTS) as Name[];

const command = new Command('npm run bench --')
  .description('times the money path beside Stripe Sync Engine, on a durable PostgreSQL of its own')
  .addArgument(new Argument('[measurements...]', 'by default, all').choices(NAMES))
  .option('--runs <number>', 'of each measurement, after one to warm up', Number, 3)
  .option('--payments <number>', 'in each run', Number, 6000)
  .option('--stored <number>', 'payments to seed our database with', Number, 0)
  .option('--database <url>', 'a scratch database of your own, to seed once and keep; by default a temporary one')
  .parse();
const { stored, database, ...size } = command.opts<{
  runs: number;
  payments: number;
  stored: number;
  database?: string;
}>();

const [postgres, redis] = await Promise.all([database ? null : startPostgres({ fsync: true }), startRedis()]);
try {
  const servers = { redisUrl: redis.url, databaseUrl: database ?? (await createDatabase(postgres!.url)) };
  await Stage.use(servers, (stage) => stage.startService());
  if (stored > 0) await seedHistory(servers.databaseUrl, { payments: stored });

  const [{ version, fsync, count }] = await queryDatabase(
    servers.databaseUrl,
    `SELECT current_setting('server_version') AS version, current_setting('fsync') AS fsync, count(*) FROM payment_attempts`,
  );
  console.log(
    `${availableParallelism()} ${process.arch} cores, Node ${process.versions.node}, PostgreSQL ${version}, fsync ${fsync}.`,
  );
  console.log(`${count} payments stored. Medians of ${size.runs} runs. The peer is Stripe Sync Engine.\n`);
  for (const name of NAMES.filter((each) => command.args.length === 0 || command.args.includes(each))) {
    for (const figure of await Stage.use(servers, (stage) => MEASUREMENTS[name](stage, size))) print(figure);
  }
} finally {
  await Promise.all([postgres?.stop(), redis.stop()]);
}
