import { InputError, messageOf, Random } from '@radioprint/core';
import { Command, InvalidArgumentError, Option } from 'commander';
import { Drill, undisturbedResults, type Results } from './cluster/drill.js';
import { faultsOn, inflict } from './cluster/faults.js';
import { BACKENDS, withCluster, type Backend } from './cluster/local-cluster.js';

interface Options {
  faults: number;
  seed: number;
  backend: Backend[];
}

function parseCount(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1 to 999999.');
}

function soakOn(backend: Backend, expected: Results, options: Options): Promise<void> {
  const { seed } = options;
  const faults = Math.ceil(options.faults / options.backend.length);
  const choices = faultsOn(backend);
  const random = new Random([seed, backend]);
  const drawn = Array.from({ length: faults }, () => choices[random.integer(choices.length)]);
  return withCluster(backend, async (cluster) => {
    const drill = new Drill(cluster, expected, seed);
    const startedAt = performance.now();
    let struck = 0;
    await inflict(drill, drawn, ({ name }) => process.stderr.write(`${backend} ${++struck}/${faults}: ${name}\n`));
    const { studies, attempts, resumed } = drill.tally;
    const seconds = Math.round((performance.now() - startedAt) / 1000);
    process.stdout.write(
      `${backend}, seed ${seed}: ${struck} faults in ${seconds} s. All ${studies} studies equal the undisturbed one: ` +
        `${studies * expected.length} results from ${attempts} attempts, ${resumed} resumed from a checkpoint.\n`,
    );
  });
}

function fail(error: unknown): void {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exitCode = error instanceof InputError ? 2 : 1;
}

await new Command('npm run soak --')
  .description('Inflicts random faults on a local cluster, and checks every study against an undisturbed one.')
  .option('--faults <count>', 'in all, shared among the backends', parseCount, 200)
  .option('--seed <number>', 'fixes the order of the faults', parseCount, 1)
  .addOption(new Option('--backend <names...>', 'where the queue is').choices(BACKENDS).default(BACKENDS))
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .action(async (options: Options) => {
    const expected = await undisturbedResults();
    await Promise.all(options.backend.map((backend) => soakOn(backend, expected, options).catch(fail)));
  })
  .parseAsync()
  .catch(fail);
