import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { describeWith } from '../../../../testing/requirements.js';
import { Drill, undisturbedResults } from './drill.js';
import { FAULTS, faultsOn, inflict } from './faults.js';
import { hasRedis, LocalCluster } from './local-cluster.js';

const TIMEOUT_MS = 300_000;
const redis = hasRedis() || Boolean(process.env.CI);
const backends = redis ? ['postgres', 'redis'] : ['postgres'];

describeWith('Linux', process.platform === 'linux')(`a study on ${backends.join(' and on ')} is unharmed by`, () => {
  const clusters = [];
  let drills;

  beforeAll(async () => {
    const undisturbed = undisturbedResults();
    for (const backend of backends) clusters.push(await LocalCluster.start(backend));
    const expected = await undisturbed;
    expect(expected.filter((task) => task.status === 'succeeded' && task.metrics.length > 0)).toHaveLength(4);
    drills = clusters.map((cluster) => new Drill(cluster, expected, 1));
  }, TIMEOUT_MS);
  afterAll(() => Promise.all(clusters.map((cluster) => cluster.close())), TIMEOUT_MS);

  // Much of a fault's time is spent waiting, so the backends go through it side by side.
  function testFault(fault) {
    test(
      fault.name,
      async () => {
        const concerned = drills.filter((drill) => faultsOn(drill.cluster.backend).includes(fault));
        const checkedBefore = concerned.map((drill) => drill.tally.studies);
        await Promise.all(concerned.map((drill) => inflict(drill, [fault])));
        concerned.forEach((drill, i) => expect(drill.tally.studies).toBeGreaterThan(checkedBefore[i]));
      },
      TIMEOUT_MS,
    );
  }

  FAULTS.filter((fault) => fault.only !== 'redis').forEach(testFault);
  describeWith('redis-server', redis)('with Redis alone', () => {
    FAULTS.filter((fault) => fault.only === 'redis').forEach(testFault);
  });
});
