// Stands in for the computing process. A task's spec says what goes wrong, so that no GPU or bug is needed.
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const TROUBLES = {
  hang: () => new Promise(() => {}),
  exhaustMemory: () => new Promise(() => process.stderr.write('CUDA failure 2: out of memory', () => process.exit(1))),
  throw: () =>
    new Promise((resolve) =>
      process.stderr.write('a clue\0 on standard error', () =>
        resolve({ type: 'failure', blame: 'code', reason: 'A bug.' }),
      ),
    ),
};

/** `trouble` strikes unless the file `onceMarker` exists, which it then does. The task ends when the file `gate` exists. */
async function answer({ trouble, onceMarker, gate }) {
  if (trouble && !(onceMarker && existsSync(onceMarker))) {
    if (onceMarker) writeFileSync(onceMarker, '');
    return TROUBLES[trouble]();
  }
  while (gate && !existsSync(gate)) {
    process.send({ type: 'progress', share: 0.5 });
    await sleep(50);
  }
  const { CUDA_VISIBLE_DEVICES: visible, DATABASE_URL: url = null } = process.env;
  const hardware = { device: process.argv[3], visible, url, pid: process.pid };
  return { type: 'result', result: { status: 'succeeded', artifacts: {}, hardware, computeSeconds: 0 } };
}

process.on('disconnect', () => process.exit());
process.on('message', async ({ type, request }) => {
  if (type === 'check') process.send({ type: 'ready' });
  if (type === 'task') process.send(await answer(request.spec));
});
