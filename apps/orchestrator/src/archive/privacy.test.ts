import { expect, test } from '@jest/globals';
import { withoutPrivateDetails } from './privacy.js';

test('folders, hosts and error messages stay at home, and datasets stay apart', async () => {
  const paths = ['/home/ada/day1/iq.npz', 'C:\\Users\\ada\\day2\\iq.npz'];
  const dataset = { path: paths[1], labelsFile: '../ada/labels.csv', labels: '/home/ada/{day}/tx{transmitter}' };
  const records = await Array.fromAsync(
    withoutPrivateDetails([
      { type: 'study', definition: { dataset: { ...dataset, path: paths } } },
      { type: 'cell', axisValues: { 'dataset.path': paths[1] }, settings: { dataset } },
      { type: 'task', status: 'failed', reason: 'ENOSPC: /home/ada', attempt: null },
      {
        type: 'task',
        status: 'succeeded',
        attempt: { host: 'ada-laptop', hardware: { gpu: 'GPU-ada', device: 'cuda' } },
      },
    ]),
  );
  expect(JSON.stringify(records)).not.toContain('ada');
  expect(records).toMatchObject([
    {
      definition: {
        dataset: { path: ['day1/iq.npz', 'day2/iq.npz'], labelsFile: 'labels.csv', labels: '{day}/tx{transmitter}' },
      },
    },
    { axisValues: { 'dataset.path': 'day2/iq.npz' }, settings: { dataset: { path: 'day2/iq.npz' } } },
    { status: 'failed' },
    { attempt: { hardware: { device: 'cuda' } } },
  ]);
});
