import { EngineUnavailableError, engineEnvironment, installTensorflow, missingEngine } from '@radioprint/engine';
import { radioprintHome } from '../home.js';
import { note, print, printJson } from '../output.js';
import { judge, type Finding } from './findings.js';
import { formatDiagnosis } from './format.js';
import { describeMachine } from './machine.js';
import { runProbe, type ProbeOutcome, type Target } from './probe.js';

/** The first is the reference for the rest. */
const TARGETS: Target[] = [
  { engine: 'onnx', device: 'cpu' },
  { engine: 'onnx', device: 'cuda' },
  { engine: 'onnx', device: 'webgpu' },
  { engine: 'tensorflow', device: 'cpu' },
  { engine: 'tensorflow', device: 'cuda' },
];

/** One at a time, so that the timings do not disturb each other. */
async function examine(home: string): Promise<Finding[]> {
  const program = new URL('./doctor-probe.js', import.meta.url);
  const findings: Finding[] = [];
  let reference: ProbeOutcome | undefined;
  for (const target of TARGETS) {
    const message = missingEngine(target.engine, home);
    if (message) {
      findings.push({ ...target, status: 'missing', networks: [], message });
      continue;
    }
    note(`Checking ${target.engine} on ${target.device}`);
    const outcome = await runProbe(program, target, engineEnvironment(target.engine, home));
    reference ??= outcome;
    findings.push(judge(target, outcome, reference));
  }
  return findings;
}

/** Prints what this machine can train on. Returns 0 when everything that is present works, and 1 otherwise. */
export async function doctor(options: { format: 'table' | 'json'; installTensorflow?: boolean }): Promise<number> {
  const home = radioprintHome();
  try {
    if (options.installTensorflow) installTensorflow(home, note);
  } catch (error) {
    if (!(error instanceof EngineUnavailableError)) throw error;
    note(error.message);
    return 1;
  }
  const machine = describeMachine();
  const checks = await examine(home);
  const ok = checks.every(({ status }) => status !== 'failed');
  if (options.format === 'json') printJson({ ok, machine, checks });
  else print(formatDiagnosis(machine, checks));
  return ok ? 0 : 1;
}
