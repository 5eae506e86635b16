import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { AxeBuilder } from '@axe-core/playwright';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { createToken, revokeToken } from '@radioprint/store';
import { chromium } from 'playwright-core';
import { CHROMIUM, describeWithChromium } from '../../../../testing/requirements.js';
import { waitFor } from '../../../../testing/scratch.js';
import { ENDLESS_STUDY, servedSite, STUDY, TRANSMITTERS, VARIANTS } from './testing/site.js';

const PATIENCE_MS = 90_000;
const TEST_MS = 300_000;

describeWithChromium('the dashboard', () => {
  let browser;
  let complaints = [];
  afterAll(() => browser?.close());
  const site = servedSite(['--require-token', '--slots', '1']);
  beforeAll(
    async () => void (browser = await chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu'] })),
    TEST_MS,
  );

  // A name that ran as a script, a breach of the Content-Security-Policy or a request to elsewhere ends up here.
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    const heard = complaints;
    complaints = [];
    expect(heard).toEqual([]);
  });

  async function visit(path, token, options = {}) {
    const context = await browser.newContext({ permissions: ['clipboard-read', 'clipboard-write'], ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('dialog', (dialog) => (complaints.push(dialog.message()), dialog.dismiss()));
    page.on('console', (message) => /^Failed to load resource/.test(message.text()) || complaints.push(message.text()));
    page.on('request', (request) => {
      if (!request.url().startsWith(site.url) || request.url().includes(token)) complaints.push(request.url());
    });
    await page.goto(site.url + path);
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
    return page;
  }

  const settled = (page) =>
    page.waitForFunction(() => document.querySelector('h1') && !document.querySelector('[aria-busy=true], .sign-in'));
  const button = (page, name) => page.getByRole('button', { name, exact: true });
  const link = (page, name) => page.getByRole('link', { name, exact: true });
  const seen = (page, text) => page.getByText(text).first().waitFor();

  async function expectAccessible(page) {
    await settled(page);
    // The marks of a chart are thousands of elements, which take axe long.
    const { violations } = await new AxeBuilder({ page }).exclude('.figure svg g').analyze();
    expect(violations.map(({ id, nodes }) => `${page.url()} ${id}: ${nodes[0].html}`)).toEqual([]);
  }

  test(
    'a reviewer goes from the list of studies to a downloaded artifact',
    async () => {
      const report = await site.cli.json('report', STUDY.name, '--runs');
      const page = await visit('/', site.tokens.reviewer);
      await seen(page, '6 of 6 runs');
      await expectAccessible(page);
      expect(await page.getByRole('link', { name: /Submit/ }).count()).toBe(0);

      await link(page, STUDY.name).click();
      await seen(page, STUDY.description);
      await expectAccessible(page);
      const table = page.getByRole('table', { name: 'Results' });
      expect(await table.getByRole('rowheader').allTextContents()).toEqual(VARIANTS);
      expect(await page.getByRole('figure').locator('text').allTextContents()).toEqual(
        expect.arrayContaining(VARIANTS),
      );
      await page
        .locator('.mark-rect.role-mark path')
        .first()
        .hover({ position: { x: 2, y: 8 } });
      expect(await page.locator('.vg-tooltip.visible').textContent()).toContain(VARIANTS[0]);
      await button(page, 'Copy as LaTeX').click();
      await button(page, 'Copied as LaTeX').waitFor();
      const latex = await site.cli.ok('report', STUDY.name, '--format', 'latex');
      expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(latex.stdout);

      await link(page, 'Compare').click();
      await seen(page, `against ${VARIANTS[0]}`);
      await expectAccessible(page);
      await link(page, 'Results').click();
      const value = table.getByRole('row').last().getByRole('link').first();
      expect(await value.textContent()).toContain(report.cells[1].metrics.f1.mean.toFixed(3));
      await value.click();
      await seen(page, 'A run is one cell');
      await expectAccessible(page);
      expect(await page.locator('a.id').allTextContents()).toEqual(report.runs.slice(3).map((run) => run.id));

      const run = report.runs[3];
      await link(page, run.id).click();
      const slider = page.getByRole('slider', { name: 'Threshold' });
      const marker = () =>
        page.getByRole('figure').first().locator('.mark-rule.role-mark line').getAttribute('transform');
      const rates = () =>
        page
          .getByRole('row', { name: /This threshold/ })
          .getByRole('cell')
          .allTextContents();
      const start = await marker();
      await slider.press('Home');
      expect(await rates()).toEqual(['0.0%', '100.0%', '0.0%']);
      await waitFor(async () => (await marker()) !== start);
      await slider.press('End');
      expect((await rates()).slice(0, 2)).toEqual(['100.0%', '0.0%']);
      await button(page, 'Draw the map').click();
      await page.getByRole('figure', { name: /t-SNE/ }).locator('svg').waitFor();
      await expectAccessible(page);
      const confusion = await page.getByRole('figure', { name: 'Confusion matrix' }).locator('text').allTextContents();
      expect(confusion).toEqual(expect.arrayContaining(run.authorized.filter((name) => name.length < 15)));

      const [download] = await Promise.all([
        page.waitForEvent('download'),
        link(page, `${run.id}-weights.safetensors`).click(),
      ]);
      expect(download.suggestedFilename()).toBe(`${run.id}-weights.safetensors`);
      const hash = createHash('sha256')
        .update(readFileSync(await download.path()))
        .digest('hex');
      expect(hash).toBe((await site.cli.json('show', run.id)).artifacts.weights);
    },
    TEST_MS,
  );

  test(
    'a lab member goes from submit to cancel',
    async () => {
      const page = await visit('/', site.tokens.member, { colorScheme: 'dark' });
      await link(page, 'Submit a study').click();
      const editor = page.getByLabel('YAML or JSON');
      await editor.fill('dataset: { path: lab }');
      await button(page, 'Preview the plan').click();
      expect(await page.getByRole('alert').textContent()).toContain('reads no files');
      expect(await button(page, 'Submit').isDisabled()).toBe(true);

      const file = {
        name: 'endless.json',
        mimeType: 'application/json',
        buffer: Buffer.from(JSON.stringify(ENDLESS_STUDY)),
      };
      await page.getByLabel('Open a file').setInputFiles(file);
      await seen(page, 'Not checked yet');
      await button(page, 'Preview the plan').click();
      await seen(page, '2 cells × 50 repeats');
      await expectAccessible(page);
      await button(page, 'Submit').click();
      await page.waitForURL('**/studies/endless@1');
      // No worker was started by hand, so this is the server's own.
      await seen(page, /0 of 100 runs · about .+ left/);
      await expectAccessible(page);
      await page.getByRole('navigation', { name: 'Main' }).getByText('Studies').click();
      await page
        .getByRole('table', { name: 'Workers' })
        .getByRole('row', { name: /running cpu .* 1 of 1/ })
        .waitFor();

      await link(page, 'endless').click();
      await button(page, 'Cancel').click();
      await button(page, 'Resume').waitFor();
      expect((await site.cli.json('status', 'endless')).studies[0].state).toBe('cancelled');
      await waitFor(async () => (await site.db.prisma.task.count({ where: { status: 'running' } })) === 0);
      await waitFor(async () => (await site.db.prisma.worker.count()) === 0);
    },
    TEST_MS,
  );

  test(
    'a view is made by keyboard, and its address shows the same to another reviewer',
    async () => {
      const page = await visit(`/studies/${encodeURIComponent(STUDY.name)}`, site.tokens.reviewer);
      await settled(page);
      const variants = page.locator('summary', { hasText: /^Variant/ });
      await variants.focus();
      for (const key of ['Enter', 'Tab', 'Tab', 'Space', 'Escape']) await page.keyboard.press(key);
      expect(
        await variants.evaluate((summary) => [summary === document.activeElement, summary.parentElement.open]),
      ).toEqual([true, false]);
      await button(page, '95% interval').press('Enter');
      await settled(page);
      const table = (of) => of.getByRole('table', { name: 'Results' }).locator('tbody').innerText();
      expect(await table(page)).toMatch(/^=cmd\(\), "x"\t[\d.]+ \[.+$/);

      const other = await visit(page.url().slice(site.url.length), site.tokens.reviewer);
      await settled(other);
      expect([other.url(), await table(other)]).toEqual([page.url(), await table(page)]);
      await button(other, 'Use the dark theme').press('Enter');
      await other.reload();
      await settled(other);
      expect(await other.getByRole('figure').locator('text').first().getAttribute('fill')).toBe('#e6edf3');
      await expectAccessible(other);
    },
    TEST_MS,
  );

  test(
    "a dataset shows each transmitter's signal",
    async () => {
      const page = await visit('/datasets', site.tokens.reviewer);
      await expectAccessible(page);
      await link(page, 'lab').click();
      await page.getByRole('button', { name: TRANSMITTERS[0] }).click();
      await button(page, 'Previous burst').click();
      await seen(page, 'Burst 60 of 60');
      const figure = page.getByRole('figure', { name: `Signal of ${TRANSMITTERS[0]}` });
      await expectAccessible(page);
      expect(await figure.locator('text').allTextContents()).toEqual(
        expect.arrayContaining(['Constellation', 'Spectrum']),
      );
    },
    TEST_MS,
  );

  test(
    'a wrong token, a missing study, a lost server and a revoked token are each explained',
    async () => {
      const page = await visit('/studies/nothing', 'rp_wrong');
      await seen(page, 'unknown, expired or revoked');
      await page.getByLabel('Token').fill(await createToken(site.db, 'leaver', 'reviewer'));
      await button(page, 'Sign in').click();
      await seen(page, 'There is no study "nothing"');
      await expectAccessible(page);

      await page.context().setOffline(true);
      await link(page, 'Datasets').click();
      await seen(page, 'The server does not answer');
      await page.context().setOffline(false);
      await link(page, 'Studies').click();
      await link(page, STUDY.name).waitFor();

      await revokeToken(site.db, 'leaver');
      await page.getByRole('heading', { name: 'Sign in' }).waitFor();
      expect(await page.getByText(STUDY.name).count()).toBe(0);
    },
    TEST_MS,
  );
});
