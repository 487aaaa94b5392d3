import { pino } from 'pino';

/** Errors from PostgreSQL and HTTP clients carry parameters and bodies in their other properties. */
function errorWithoutContent(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  return { type: error.name, code: (error as { code?: unknown }).code, message: error.message, stack: error.stack };
}

export const log = pino({
  level: process.env.LOG_LEVEL ?? 'info',
  timestamp: pino.stdTimeFunctions.isoTime,
  formatters: { level: (level) => ({ level }) },
  serializers: { err: errorWithoutContent },
});
