// The command of the portable folder (scripts/portable.mjs): doctor alone, with no database or queue to bundle.
import { parseArgs } from 'node:util';
import { messageOf } from '@radioprint/core';
import { doctor } from './doctor.js';

function readFormat(): 'table' | 'json' | undefined {
  try {
    const { format } = parseArgs({ options: { format: { type: 'string', default: 'table' } } }).values;
    if (format === 'table' || format === 'json') return format;
  } catch (error) {
    console.error(messageOf(error));
  }
  console.error('Usage: doctor [--format table|json]');
  return undefined;
}

const format = readFormat();
process.exitCode = format ? await doctor({ format }) : 2;
