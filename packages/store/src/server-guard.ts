// Outlives a process that is killed while it uses the embedded server, and detaches in its place.
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

// The pipe closes when that process dies. Until then nothing more is loaded.
await text(process.stdin);
const { joinServer } = await import('./embedded/attach.js');

// The server may still be starting, or may not yet have noticed that the dead process's connection is gone.
for (let tries = 0; tries < 10; tries++) {
  await sleep(300);
  await joinServer(process.argv[2]).then(
    (attachment) => attachment.detach(),
    () => undefined,
  );
}
