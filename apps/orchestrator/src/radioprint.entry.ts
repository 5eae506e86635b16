#!/usr/bin/env node
import { InputError, messageOf } from '@radioprint/core';
import { CommanderError } from 'commander';
import { note } from './output.js';
import { createProgram } from './program.js';

const FAILED = 1;
const BAD_INPUT = 2;
/** System errors that come from a path which the user gave. */
const PATH_ERRORS = ['EACCES', 'EEXIST', 'EISDIR', 'ENAMETOOLONG', 'ENOENT', 'ENOTDIR', 'EROFS'];

function exitCodeFor(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_INPUT;
  note(`error: ${process.env.RADIOPRINT_DEBUG && error instanceof Error ? error.stack : messageOf(error)}`);
  return error instanceof InputError || PATH_ERRORS.includes((error as NodeJS.ErrnoException).code ?? '')
    ? BAD_INPUT
    : FAILED;
}

// A reader such as `head` may leave early, and a closed terminal must not cut the clean-up short.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') process.exitCode = exitCodeFor(error);
});
process.stderr.on('error', () => undefined);

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = exitCodeFor(error);
}
