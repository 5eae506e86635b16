import { stackMatrices, type Matrix } from '@radioprint/core';
import { HttpError } from '@radioprint/http';
import { EMBEDDING_BATCH } from '@radioprint/models';
import { rowsBetween } from '../bursts.js';

const MOST_REQUESTS = 4096;
/** A request stays in memory whole until its last batch is done. */
const MOST_BURSTS = 32_768;

/** A large request goes a batch at a time, so that it holds up no other. */
export async function inBatches<Answer>(bursts: Matrix, work: (batch: Matrix) => Promise<Answer[]>): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (let first = 0; first < bursts.rows; first += EMBEDDING_BATCH) {
    answers.push(...(await work(rowsBetween(bursts, first, first + EMBEDDING_BATCH))));
  }
  return answers;
}

/** The network takes as long for one burst as for a batch, so those that arrive during one step share the next. */
export class Batcher<Answer> {
  private readonly waiting: (PromiseWithResolvers<Answer[]> & { bursts: Matrix })[] = [];
  private step?: Promise<void>;
  private burstsHeld = 0;

  /** `work` is always called after the bursts that it gets were submitted. */
  constructor(private readonly work: (bursts: Matrix) => Promise<Answer[]>) {}

  async submit(all: Matrix): Promise<Answer[]> {
    if (this.waiting.length >= MOST_REQUESTS || this.burstsHeld + all.rows > MOST_BURSTS) {
      throw new HttpError(503, 'The gateway is overloaded. Try again.');
    }
    this.burstsHeld += all.rows;
    return inBatches(all, (bursts) => {
      const job = { bursts, ...Promise.withResolvers<Answer[]>() };
      this.waiting.push(job);
      this.step ??= this.nextStep();
      return job.promise;
    }).finally(() => (this.burstsHeld -= all.rows));
  }

  private async nextStep(): Promise<void> {
    // The other requests of this turn of the event loop are read first.
    await new Promise((resolve) => setImmediate(resolve));
    let rows = 0;
    const tooMany = this.waiting.findIndex(({ bursts }) => (rows += bursts.rows) > EMBEDDING_BATCH);
    const jobs = this.waiting.splice(0, tooMany < 0 ? Infinity : tooMany);
    try {
      const answers = await this.work(stackMatrices(jobs.map(({ bursts }) => bursts)));
      for (const { bursts, resolve } of jobs) resolve(answers.splice(0, bursts.rows));
    } catch (error) {
      for (const { reject } of jobs) reject(error);
    }
    this.step = this.waiting.length > 0 ? this.nextStep() : undefined;
  }
}
