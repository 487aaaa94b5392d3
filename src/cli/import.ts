import { Command } from 'commander';
import { configOption, readConfig } from './config-option.js';

export const importCommand = new Command('import')
  .description('register existing orders from a CSV file, so that none is fulfilled twice')
  .argument('<file>', 'the CSV file')
  .addOption(configOption())
  .option('--dry-run', 'say what would happen, and write nothing')
  .addHelpText(
    'after',
    `
Columns (letter case, spaces and underscores do not matter):
  reference           the order's reference
  amount              in major units: 49.00
  currency            an ISO 4217 code
  fulfilled           yes/no, true/false or 1/0; "yes" cannot be taken back
  source              optional: the source's name in the configuration
  provider_reference  optional: the provider's id of the payment

It is safe to repeat, to interrupt, and to run beside the service.
Good rows are imported even if others are refused; the exit status is then 1.`,
  )
  .action(async (file: string, options: { config: string; dryRun?: boolean }) => {
    const config = await readConfig(options.config);
    const { runImport } = await import('./import/run-import.js');
    const { refused } = await runImport(file, config, options.dryRun ?? false);
    if (refused > 0) process.exitCode = 1;
  });
