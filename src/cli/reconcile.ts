import { Command } from 'commander';

export const reconcileCommand = new Command('reconcile');
