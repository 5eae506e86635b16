import { randomUUID } from 'node:crypto';
import { InputError, messageOf } from '@radioprint/core';
import { openPool, type Delivery } from '@radioprint/store';
import {
  createPostgresBackend,
  createRedisBackend,
  Queue,
  runMigrations,
  Worker,
  type BackendFactory,
  type IQueueBackend,
} from 'bullmq';
import { Redis } from 'ioredis';
import type { WorkerContext } from './context.js';
import { within } from './waiting.js';

const ANSWER_SECONDS = 10;
/** A signal that a job has come can be lost, or go to a worker that has no room. Then this is the delay. */
const WAIT_SECONDS = 1;

/** Once connected, BullMQ waits for Redis for ever. A wrong address must be found before that. */
export async function checkRedis(): Promise<void> {
  const url = process.env.REDIS_URL;
  if (!url) return;
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url)) {
    throw new InputError('REDIS_URL is not an address such as redis://:password@host:6379. Percent-encode a password.');
  }
  const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => null, commandTimeout: ANSWER_SECONDS * 1000 });
  let cause: unknown;
  redis.on('error', (error) => (cause ??= error));
  try {
    await redis.connect();
    await redis.ping();
  } catch (error) {
    throw new InputError(`Cannot connect to Redis: ${messageOf(cause ?? error).replace(/\.$/, '')}. Check REDIS_URL.`);
  } finally {
    redis.disconnect();
  }
}

/** BullMQ's own pools leave some errors of a broken connection unheard, which ends the process. So it gets one of ours. */
async function postgresConnection(url: string) {
  // The queue can be rebuilt, so it need not wait for the disk. A worker that freezes must not keep it locked.
  const settings = { search_path: 'bullmq', synchronous_commit: 'off', idle_in_transaction_session_timeout: '20s' };
  const pool = openPool(url, 4, settings);
  try {
    const client = await pool.connect();
    await runMigrations(client).finally(() => client.release());
    return pool;
  } catch (error) {
    await pool.end();
    throw error;
  }
}

async function connect({ db, settings, onTrouble }: WorkerContext, name: string) {
  const url = process.env.REDIS_URL;
  const pool = url ? undefined : await postgresConnection(db.url);
  const connection = pool ?? { url };
  const backend = (pool ? createPostgresBackend : createRedisBackend) as unknown as BackendFactory<
    IQueueBackend,
    object
  >;
  const timers = { lockDuration: settings.lease * 1000, stalledInterval: Math.ceil((settings.lease * 1000) / 3) };
  const producer = new Queue(name, { connection }, backend).on('error', onTrouble);
  const consumer = new Worker<Delivery, null, string, IQueueBackend>(name, null, { connection, ...timers }, backend);
  consumer.on('error', onTrouble).startStalledCheckTimer().catch(onTrouble);
  async function close(): Promise<void> {
    await Promise.allSettled([consumer.close(true), producer.close()]);
    await pool?.end();
  }
  return { producer, consumer, close };
}

type Link = Awaited<ReturnType<typeof connect>>;

export interface TakenJob extends Delivery {
  /** Removes the job. If that is lost, the job comes round again and finds that its task has moved on. */
  acknowledge(): Promise<void>;
}

/**
 * A BullMQ queue, on Redis with REDIS_URL and otherwise in Postgres. Jobs are fetched by hand, because a worker's slots
 * serve several queues, and a job that was taken with no slot for it would wait while other workers idle.
 */
export class TaskQueue {
  private link?: Promise<Link>;
  private closed = false;
  private answeredAt = -Infinity;

  constructor(
    private readonly context: WorkerContext,
    readonly name: string,
    private readonly installation: string,
  ) {}

  get inTouch(): boolean {
    return performance.now() - this.answeredAt < this.context.settings.lease * 1000;
  }

  /** Any failure drops the connections. Making them anew also rebuilds a schema that was erased. */
  private async use<Result>(call: (link: Link) => Promise<Result>): Promise<Result> {
    if (this.closed) throw new Error('The queue is closed.');
    const link = (this.link ??= connect(this.context, `radioprint-${this.installation}-${this.name}`));
    try {
      const result = await within(ANSWER_SECONDS, 'The queue', link.then(call));
      this.answeredAt = performance.now();
      return result;
    } catch (error) {
      if (this.link === link) void this.disconnect();
      throw error;
    }
  }

  private async disconnect(): Promise<void> {
    const { link } = this;
    this.link = undefined;
    await link?.then(({ close }) => close()).catch(() => undefined);
  }

  /** Adds those that the queue does not hold already. */
  async deliver(deliveries: Delivery[], { first = false } = {}): Promise<void> {
    if (deliveries.length === 0) return;
    // Retries and results live in our tables, so a job is dropped however it ends.
    const jobs = deliveries.map((data) => ({
      name: 'task',
      data,
      opts: { lifo: first, removeOnComplete: true, removeOnFail: true, jobId: `task-${data.key}-${data.deliveries}` },
    }));
    await this.use(({ producer }) => producer.addBulk(jobs));
  }

  async take(): Promise<TakenJob | undefined> {
    const { settings, log } = this.context;
    const token = randomUUID();
    const job = await this.use(({ consumer }) => consumer.getNextJob(token, { block: false }));
    if (!job) return undefined;
    const shrug = (error: unknown) => log.debug({ event: 'job gone', task: job.data.key }, messageOf(error));
    const lockMs = settings.lease * 1000;
    const renewal = setInterval(() => void job.extendLock(token, lockMs).catch(shrug), lockMs / 3).unref();
    return {
      ...job.data,
      async acknowledge() {
        clearInterval(renewal);
        await within(ANSWER_SECONDS, 'The queue', job.moveToCompleted(null, token, false)).catch(shrug);
      },
    };
  }

  /** Resolves when a job may have come. */
  async waitForJob(): Promise<void> {
    await this.use(({ consumer }) => consumer.getBackend().waitForJob(WAIT_SECONDS));
  }

  countWaiting(): Promise<number> {
    return this.use(({ producer }) => producer.getWaitingCount());
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.disconnect();
  }
}
