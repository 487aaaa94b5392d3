#!/usr/bin/env node
import 'reflect-metadata';
import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import { ConfigError } from '../config/config.js';
import { VERSION } from '../version.js';
import { demoCommand } from './demo.js';
import { doctorCommand } from './doctor.js';
import { importCommand } from './import.js';
import { initCommand } from './init.js';
import { reconcileCommand } from './reconcile.js';
import { serveCommand } from './serve.js';

// On a machine with memory to spare, V8 would let garbage grow to four times what is in use.
setFlagsFromString('--heap-growing-percent=50');

// A command's file only declares it. What it needs is imported when it runs, so that `--help` answers at once.
const program = new Command('quittance')
  .description('Turns payment webhooks into the right financial result for each order, and exactly one fulfilment.')
  .version(VERSION)
  .addCommand(demoCommand)
  .addCommand(initCommand)
  .addCommand(doctorCommand)
  .addCommand(serveCommand)
  .addCommand(importCommand)
  .addCommand(reconcileCommand);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof ConfigError)) throw error;
  process.stderr.write(`${error.message}\n`);
  process.exit(1);
}
