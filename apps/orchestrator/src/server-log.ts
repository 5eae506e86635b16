import { InputError } from '@radioprint/core';
import { destination, levels, pino, stdTimeFunctions, type Logger } from 'pino';

/** JSON lines on standard error, for a command that runs until it is stopped. */
export function createLog(defaultLevel = 'info'): Logger {
  const level = process.env.RADIOPRINT_LOG_LEVEL || defaultLevel;
  const known = Object.keys(levels.values);
  if (!known.includes(level)) throw new InputError(`RADIOPRINT_LOG_LEVEL is "${level}". Use ${known.join(', ')}.`);
  const formatters = { level: (label: string) => ({ level: label }) };
  // A log on a full disk must not end the process.
  const standardError = destination({ dest: 2, sync: true, maxLength: 1 << 20 }).on('error', () => undefined);
  return pino({ level, formatters, timestamp: stdTimeFunctions.isoTime }, standardError);
}
