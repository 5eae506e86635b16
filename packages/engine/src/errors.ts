/** This machine cannot run the engine on the device that was asked for. The message says what is missing. */
export class EngineUnavailableError extends Error {
  override readonly name = 'EngineUnavailableError';
}
