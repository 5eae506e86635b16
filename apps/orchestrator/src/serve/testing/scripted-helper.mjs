// Stands in for a helper process: it does what a job's input says.
process.on('message', ({ input }) => {
  if (input === 'crash') process.exit(1);
  while (input === 'hang');
  if (input !== undefined) process.send({ result: { input, pid: process.pid } });
});
