import { Command } from 'commander';
import { stopOnSignal } from './stop-on-signal.js';

export const demoCommand = new Command('demo')
  .description('try the service and its console, with simulated providers and a simulated shop')
  .addHelpText(
    'after',
    `
Environment:
  PORT, HOST    where to listen (3000, 127.0.0.1)

The database is an embedded one in a temporary folder. DATABASE_URL and REDIS_URL are not read.`,
  )
  .action(async () => {
    const [{ Demo }, { log }] = await Promise.all([import('../demo/demo.js'), import('../log.js')]);
    log.level = 'silent';
    const demo = new Demo((line) => process.stdout.write(`${line}\n`));
    stopOnSignal(() => demo.stop());
    await demo.run(process.env);
  });
