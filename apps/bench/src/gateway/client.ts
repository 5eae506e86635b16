import { Pool } from 'undici';
import { until, type Program } from '../cluster/processes.js';

const SAMPLES_TO_ENROL = 50;

export interface Burst {
  transmitter: string;
  address: string;
  values: number[];
}

export interface Verdict {
  accepted: boolean;
  identity: string | null;
  reason: string | null;
  model: string;
  version: number;
}

/** A running `radioprint gateway`, as its operator calls it. */
export class Client {
  private readonly pool: Pool;

  constructor(
    readonly program: Program,
    url: string,
    private readonly token: string,
  ) {
    this.pool = new Pool(url, { connections: 128 });
  }

  /** `body` is JSON text. Throws unless the answer is a success. */
  async call<Answer>(method: string, path: string, body?: string): Promise<Answer> {
    const headers = { authorization: `Bearer ${this.token}`, ...(body && { 'content-type': 'application/json' }) };
    let [status, text] = [0, ''];
    // With a stream for each answer, this process would stop to collect garbage for longer than the gateway takes.
    await new Promise<void>((resolve, reject) =>
      this.pool.dispatch(
        { method, path, headers, body },
        {
          onRequestStart() {},
          onResponseStart: (_, statusCode) => void (status = statusCode),
          onResponseData: (_, chunk) => void (text += chunk.toString()),
          onResponseEnd: () => resolve(),
          onResponseError: (_, error) => reject(error),
        },
      ),
    );
    if (status >= 300) throw new Error(`${method} ${path} gave ${text}`);
    return JSON.parse(text) as Answer;
  }

  async judge(bursts: Burst[], claims?: string[]): Promise<Verdict[]> {
    const body = JSON.stringify({ bursts: bursts.map(({ values }) => values), claims });
    return (await this.call<{ verdicts: Verdict[] }>('POST', '/authenticate/batch', body)).verdicts;
  }

  enrol(name: string, lab: Burst[]): Promise<unknown> {
    const samples = lab.filter(({ transmitter }) => transmitter === name).slice(0, SAMPLES_TO_ENROL);
    return this.call(
      'POST',
      '/transmitters',
      JSON.stringify({ name, bursts: samples.map(({ values }) => values), force: true }),
    );
  }

  revoke(name: string): Promise<unknown> {
    return this.call('DELETE', `/transmitters/${encodeURIComponent(name)}`);
  }

  /** Waits until the retrainings have ended. True if one has taken over. */
  async retrained(): Promise<boolean> {
    type Status = { byLsh: number; retraining: { state: string } | null };
    const ended = async () => {
      const status = await this.call<Status>('GET', '/status');
      return (status.byLsh === 0 || ['failed', 'rejected'].includes(status.retraining?.state ?? '')) && status;
    };
    return (await until('the retraining', ended, 200)).byLsh === 0;
  }

  async close(): Promise<void> {
    await this.pool.close();
    this.program.signal('SIGTERM');
    await this.program.succeeds();
  }
}
