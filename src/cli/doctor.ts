import { Command } from 'commander';
import { configOption } from './config-option.js';

export const doctorCommand = new Command('doctor')
  .description('check the configuration, database, Redis, provider keys and targets, and say how to mend them')
  .addOption(configOption())
  .addHelpText(
    'after',
    `
It migrates nothing and fulfils nothing. It makes a few reads with each provider key, and asks each target's
checkUrl about an order that does not exist. The exit status is 1 if a check fails; warnings leave it 0.`,
  )
  .action(async ({ config }: { config: string }) => {
    const [{ examine }, { describeFindings }] = await Promise.all([
      import('./doctor/examine.js'),
      import('./doctor/finding.js'),
    ]);
    const findings = await examine(config);
    process.stdout.write(describeFindings(findings));
    if (findings.some(({ level }) => level === 'FAIL')) process.exitCode = 1;
  });
