import { expect, test } from '@jest/globals';
import { expandGrid, parseOverride, parseStudyText } from './index.js';

const DATA = 'dataset: { path: a.npz }\nsplit: { authorized: 3 }\n';
const OWN = `${DATA}network: { kind: resnet1d, width: 16 }\ntraining: { epochs: 7 }\nloss: [softmax, aam]\naugment: [phase]\n`;
const cellsOf = (text, ...assignments) =>
  expandGrid(parseStudyText(text), assignments.map(parseOverride)).cells.map((cell) => cell.settings);
const [recommended] = cellsOf(`${DATA}method: recommended`);

test('the recommended method is frozen', () => {
  const { input, network, training, augment, loss, detector } = recommended;
  expect({ input, network, training, augment, loss, detector }).toMatchSnapshot();
});

test("as a variant or by --set, it takes nothing from the study's own method", () => {
  expect(cellsOf(OWN, 'method=Recommended')).toEqual([recommended]);
  expect(cellsOf(`${OWN}variants: { own: {}, new: { method: recommended } }`)).toEqual([...cellsOf(OWN), recommended]);
});

test('settings beside it, or set after it, adjust it', () => {
  const adjusted = [{ ...recommended, detector: { ...recommended.detector, falseRejectRate: 0.05 } }];
  expect(cellsOf(`${DATA}method: recommended\ndetector: { falseRejectRate: 0.05 }`)).toEqual(adjusted);
  expect(cellsOf(`${DATA}method: recommended`, 'detector.falseRejectRate=0.05')).toEqual(adjusted);
});

test('it is refused where it would change nothing', () => {
  expect(() => cellsOf(`${OWN}method: recommended`)).toThrow(/Remove network, training, augment, loss, or run both/);
});

test.each(['best', '[recommended, paper]', '3'])('method: %s is refused', (method) => {
  expect(() => cellsOf(`${DATA}method: ${method}`)).toThrow(/expected recommended.*variants/);
});

test('--set reaches every variant, and a variant that it names alone', () => {
  const both = `${OWN}variants: { own: { loss: aam, training.epochs: 9 }, new: { method: recommended } }`;
  const epochsWith = (assignment) => cellsOf(both, assignment).map(({ training }) => training.epochs);
  expect(epochsWith('training.epochs=2')).toEqual([2, 2]);
  expect(epochsWith('variants.new.training.epochs=2')).toEqual([9, 2]);
});
