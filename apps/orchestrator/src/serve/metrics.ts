import type { Metric } from '@radioprint/api';
import { isTimeMetric } from '@radioprint/study';
import { lowerIsBetter } from '../report/marks.js';

export const describeMetric = (name: string): Metric => ({
  name,
  isTime: isTimeMetric(name),
  lowerIsBetter: lowerIsBetter(name),
});
