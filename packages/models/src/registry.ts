/** For each `kind` of settings, the function that builds it. */
export type Registry<Settings extends { kind: string }, Built> = {
  readonly [Kind in Settings['kind']]: (settings: Extract<Settings, { kind: Kind }>) => Built;
};

export function build<Settings extends { kind: string }, Built>(
  registry: Registry<Settings, Built>,
  settings: Settings,
): Built {
  return registry[settings.kind as Settings['kind']](settings as never);
}
