import { expect, test } from '@jest/globals';
import { describeWithShared } from '../../../../testing/requirements.js';
import { shareOf, spoofingDemo } from './decisions.js';
import { withSite } from './site.js';

describeWithShared("ble14's spoofing radios", () => {
  test('are refused under the addresses that they send, as strangers and once enrolled', async () => {
    const { asStrangers, asInsiders } = await withSite(spoofingDemo);
    const accepted = (verdicts) => shareOf(verdicts.map((verdict) => verdict.accepted));
    for (const verdicts of [asStrangers, asInsiders]) {
      for (const owner of ['smartplug', 'smartmotion-2']) expect(accepted(verdicts[owner])).toBeGreaterThan(0.75);
      for (const spoofer of ['broadcom', 'CSR', 'raspi']) expect(accepted(verdicts[spoofer])).toBeLessThan(0.1);
    }
    const reasons = ['broadcom', 'CSR', 'raspi'].flatMap((name) => asInsiders[name].map(({ reason }) => reason));
    expect(shareOf(reasons.map((reason) => reason === 'wrong-claim'))).toBeGreaterThan(0.6);
  }, 240_000);
});
