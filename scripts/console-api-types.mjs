// Writes the console's API types from the built service's OpenAPI document. With --check, fails if they are stale.
import 'reflect-metadata';
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { NestFactory } from '@nestjs/core';
import openapiTS, { astToString } from 'openapi-typescript';
import { AppModule } from '../dist/app.module.js';
import { describeApi } from '../dist/http/openapi.js';

const FILE = new URL('../console/src/api/schema.d.ts', import.meta.url);
const HEAD = '// Generated from the OpenAPI document by `npm run console:types`.\n\n';

const { values: options } = parseArgs({ options: { check: { type: 'boolean' } } });

// A preview knows the routes but creates no provider, so it needs neither a configuration nor a database.
const app = await NestFactory.create(await AppModule.for({}, {}, {}), { preview: true, logger: ['error'] });
const document = describeApi(app);
document.paths = Object.fromEntries(Object.entries(document.paths).filter(([path]) => path.startsWith('/v1/admin/')));
const types = HEAD + astToString(await openapiTS(document, { defaultNonNullable: false }));

if (!options.check) writeFileSync(FILE, types);
else if (readFileSync(FILE, 'utf8') !== types) {
  process.stderr.write('The console\'s API types are stale. Run "npm run console:types".\n');
  process.exitCode = 1;
}
