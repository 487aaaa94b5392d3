import { Command, Option } from 'commander';
import { configOption, readConfig } from './config-option.js';

export const reconcileCommand = new Command('reconcile')
  .description('compare our payments with the providers’, and open a case for each difference')
  .argument('[source]', 'a source of the configuration; by default, all')
  .addOption(configOption())
  .option('--from <time>', 'go back to this date or instant; by default, to where the last run ended')
  .addOption(new Option('--report <file>', 'compare all rows of this report of the source').conflicts('from'))
  .addHelpText(
    'after',
    `
It changes no order, and is safe to repeat, to interrupt, and to run beside the service.

Exit status:
  0  clean: everything was seen, and no difference is open
  1  it could not run
  2  different: everything was seen, and differences are open
  3  incomplete: something was not seen, so there may be more differences than it shows`,
  )
  .action(async (source: string | undefined, options: { config: string; from?: string; report?: string }) => {
    const config = await readConfig(options.config);
    const { runReconcile } = await import('./reconcile/run-reconcile.js');
    process.exitCode = await runReconcile(config, { source, from: options.from, report: options.report });
  });
