import { Command, Option } from 'commander';
import { configOption } from './config-option.js';
import { PROVIDER_NAMES, type ProviderName } from './init/templates.js';
import { writeProject } from './init/write-project.js';

export const initCommand = new Command('init')
  .description('write a commented configuration, and fresh secrets in a .env that git ignores')
  .addOption(configOption())
  .addOption(
    new Option('--provider <names...>', 'where payments come from').choices(PROVIDER_NAMES).default(['stripe']),
  )
  .action(({ config, provider }: { config: string; provider: ProviderName[] }) => {
    process.stdout.write(writeProject(config, [...new Set(provider)]));
  });
