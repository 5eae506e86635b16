type Action = (...args: never[]) => Promise<number | void>;

/** Loads a command's code only when it is called, which keeps `--help` quick. A number that it returns is the exit code. */
export function lazily<Name extends string>(load: () => Promise<Record<NoInfer<Name>, Action>>, name: Name) {
  return async (...args: unknown[]) => {
    const code = await (await load())[name](...(args as never[]));
    if (code) process.exitCode = code;
  };
}
