// Stands in for the probe, and misbehaves as BEHAVIOUR says.
import { setTimeout } from 'node:timers/promises';

const outcome = { kind: 'unavailable', message: process.argv.slice(2).join(' ') };
const behaviours = {
  crash() {
    process.stderr.write('driver fault', () => process.kill(process.pid, 'SIGKILL'));
  },
  hang: () => setTimeout(60_000),
  silent() {},
  'crash on exit': () => process.send(outcome, () => process.exit(3)),
  async slow() {
    for (let step = 0; step < 25; step++) {
      process.send({ kind: 'progress' });
      await setTimeout(100);
    }
    process.send(outcome);
  },
};
await behaviours[process.env.BEHAVIOUR]();
