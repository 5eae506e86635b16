import { confusionChart, rocChart, trainingChart, type Curve, type RocPoint } from '@radioprint/charts';
import { InputError } from '@radioprint/core';
import { openSetCurves } from '@radioprint/openset';
import { captionOf, layoutOf, requireResults, type Figure } from './figure.js';
import { byNetwork, labelAmong, missingRun, namelessRun, namesNone, runsInRepeat, testScores } from './stored-run.js';

const MOST_MATRICES = 16;
const MOST_CURVES = 192;

export const confusion: Figure = {
  takes: ['repeat'],
  async draw(request) {
    const runs = await runsInRepeat(request, MOST_MATRICES);
    requireResults(runs);
    const labelOf = labelAmong(runs, request.report.axes);
    const matrices = runs.map((run) => {
      const title = labelOf(run);
      if (run.status !== 'succeeded') return missingRun(title, run);
      if (namesNone(run)) return namelessRun(title);
      return { title, authorized: run.authorized, counts: run.evaluation.confusion as number[][] };
    });
    const explanation = `Percent of each row's test bursts, in repeat ${runs[0].repeat}.`;
    return confusionChart(captionOf(request, explanation, runs), matrices);
  },
};

export const roc: Figure = {
  takes: ['repeat', 'series'],
  async draw(request) {
    const runs = await runsInRepeat(request, MOST_CURVES);
    requireResults(runs);
    const layout = layoutOf(request, runs, { positions: 0, series: true });
    const curves: Curve<RocPoint>[] = [];
    for (const run of runs) {
      const scores = run.status === 'succeeded' && (await testScores(request.db, run));
      const swept = scores && openSetCurves(scores.truth, scores, run.authorized.length);
      const points = !swept
        ? []
        : swept.falseAccept.map((falseAccept, i) => ({
            falseAccept,
            trueAccept: swept.trueAccept[i],
            correctAccept: namesNone(run) ? null : swept.correctAccept[i],
          }));
      curves.push({ settings: run.settings, points });
    }
    if (curves.every(({ points }) => points.length === 0)) {
      throw new InputError('An ROC curve needs unknown transmitters, and these runs have none. Try --kind confusion.');
    }
    const explanation = `Shares of test bursts as the threshold on the score sweeps, in repeat ${runs[0].repeat}.`;
    return rocChart(captionOf(request, explanation, runs), curves, layout);
  },
};

export const training: Figure = {
  takes: ['repeat', 'series'],
  async draw(request) {
    const runs = byNetwork(await runsInRepeat(request, MOST_CURVES)).map(([run]) => run);
    const curves = runs.map((run) => ({
      settings: run.settings,
      points: run.training.epochs.map(({ epoch, loss, accuracy }) => ({ epoch, loss, accuracy })),
    }));
    // The epochs before a training diverged are worth seeing.
    if (curves.every(({ points }) => points.length === 0)) requireResults(runs);
    const layout = layoutOf(request, runs, { positions: 0, series: true });
    return trainingChart(
      captionOf(request, `Means over each epoch, in repeat ${runs[0].repeat}.`, runs),
      curves,
      layout,
    );
  },
};
