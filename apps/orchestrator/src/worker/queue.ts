import { InputError, messageOf } from '@radioprint/core';
import { installationId, LEASE_SECONDS, type Database, type Delivery } from '@radioprint/store';
import {
  createPostgresBackend,
  createRedisBackend,
  Queue,
  Worker,
  type BackendFactory,
  type IQueueBackend,
} from 'bullmq';
import { Redis } from 'ioredis';

export interface TaskQueue {
  readonly name: string;
  /** Adds those that the queue does not hold already. */
  deliver(tasks: Delivery[]): Promise<void>;
  /** Waits for the jobs in hand. */
  close(): Promise<void>;
}

/** Once connected, BullMQ waits for Redis for ever. A wrong address must be found before that. */
export async function checkRedis(url: string): Promise<void> {
  const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => null, commandTimeout: 10_000 });
  let cause: unknown;
  redis.on('error', (error) => (cause ??= error));
  try {
    await redis.connect();
    await redis.ping();
  } catch (error) {
    throw new InputError(`Cannot connect to Redis: ${messageOf(cause ?? error)}. Check REDIS_URL.`);
  } finally {
    redis.disconnect();
  }
}

/** Opens a BullMQ queue, on Redis with REDIS_URL and otherwise in Postgres, and consumes it. A job is a task's key. */
export async function openQueue(
  db: Database,
  name: string,
  consumer: { concurrency: number; onTask(key: string): Promise<void>; onError(error: Error): void },
): Promise<TaskQueue> {
  const redisUrl = process.env.REDIS_URL;
  const backend = (redisUrl ? createRedisBackend : createPostgresBackend) as unknown as BackendFactory<
    IQueueBackend,
    object
  >;
  const connection = redisUrl ? { url: redisUrl } : { connectionString: db.url, migrate: true, max: 2 };
  const fullName = `radioprint-${await installationId(db)}-${name}`;

  const queue = new Queue(fullName, { connection }, backend).on('error', consumer.onError);
  await queue.waitUntilReady();
  const worker = new Worker<{ key: string }, void, string, IQueueBackend>(
    fullName,
    (job) => consumer.onTask(job.data.key),
    { connection, concurrency: consumer.concurrency, lockDuration: LEASE_SECONDS * 1000, stalledInterval: 5000 },
    backend,
  )
    .on('error', consumer.onError)
    .on('failed', (_job, error) => consumer.onError(error));

  return {
    name,
    async deliver(tasks) {
      if (tasks.length === 0) return;
      // Retries and results live in our tables, so a job is dropped however it ends.
      const once = { removeOnComplete: true, removeOnFail: true };
      await queue.addBulk(
        tasks.map(({ key, deliveries }) => ({
          name: 'task',
          data: { key },
          opts: { ...once, jobId: `task-${key}-${deliveries}` },
        })),
      );
    },
    async close() {
      await worker.close();
      await queue.close();
    },
  };
}
