const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** From now on, Ctrl-C and its like abort the returned signal, with their name as the reason. */
export function catchStopSignals({ ignoreHangUp = false } = {}): AbortSignal {
  const stop = new AbortController();
  // The handlers stay, because npm passes Ctrl-C on and so it arrives twice.
  for (const name of STOP_SIGNALS) process.on(name, () => (ignoreHangUp && name === 'SIGHUP') || stop.abort(name));
  return stop.signal;
}
