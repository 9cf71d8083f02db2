// Runs a turn with an agent's command line, which takes the prompt on standard input and prints JSON Lines.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { classifyError, type Headless } from '../../adapters/headless';
import { RUN_VARIABLE } from '../../agent/agents-shell';
import { BatonError } from '../../base/errors';
import { findExecutable } from '../../base/executable';
import { tryParse } from '../../base/json';
import { msg, sentences } from '../../base/message';
import { MARKS, signalChild } from '../../base/process-tree';
import { clip, oneLine } from '../../base/text';
import { describeExit } from '../../evidence/check-result';
import type { Turn } from './engine';

const GRACE_MS = 3000;

export async function requireProgram(name: string): Promise<string> {
  const program = await findExecutable(name);
  if (program !== undefined) return program;
  const remedy = name === 'bash' ? msg`Install it.` : msg`Install it, and log in to it once.`;
  throw new BatonError('failed', sentences(msg`“${name}” is not on the PATH.`, remedy));
}

export async function runProgram(
  { program: name, unsets = [], argumentsOf, eventsOf }: Headless,
  turn: Turn,
): Promise<void> {
  const { run, prompt, resume, budget, env, signal, onEvent } = turn;
  const { allow, model } = run.plan;
  const words = argumentsOf({ allow, model, resume, budget, variables: [RUN_VARIABLE, MARKS] });
  const child = spawn(await requireProgram(name), words, {
    cwd: run.plan.root,
    env: { ...env, ...run.keys, ...Object.fromEntries(unsets.map((variable) => [variable, undefined])) },
    detached: process.platform !== 'win32',
    windowsHide: true,
    stdio: ['pipe', 'pipe', 'pipe', ...(run.pipe === undefined ? [] : [run.pipe])],
  }) as ChildProcessWithoutNullStreams;
  if (child.pid !== undefined) run.track(child.pid);
  let errors = '';
  const seen = { failure: false };
  child.stdin.on('error', () => undefined).end(prompt);
  child.stderr.setEncoding('utf8').on('data', (text: string) => (errors = (errors + text).slice(-2000)));
  const lines = createInterface({ input: child.stdout }).on('line', (line) => {
    for (const event of [{ type: 'alive' } as const, ...eventsOf(tryParse(line))]) {
      seen.failure ||= event.type === 'error' && event.final;
      onEvent(event);
    }
  });
  const [exited, drained] = [once(child, 'exit'), once(lines, 'close')];

  // An agent finishes its transcript on SIGINT. Any process that remains is ended with the run's other processes.
  const grace = (): Promise<unknown> => sleep(GRACE_MS, undefined, { ref: false });
  const interrupted = (signal.aborted ? Promise.resolve() : once(signal, 'abort'))
    .then(() => signalChild(child, 'SIGINT'))
    .then(grace);
  await Promise.race([exited, interrupted]);
  signalChild(child, 'SIGKILL');
  // A process that the agent left behind may keep its output open.
  await Promise.race([drained, grace()]);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  if (child.exitCode === 0 || seen.failure || signal.aborted) return;
  const ending = child.signalCode ?? describeExit(child.exitCode);
  const message = clip(oneLine(errors.slice(-500)), 500) || msg`${name} ended with ${ending}.`;
  onEvent({ type: 'error', kind: classifyError(undefined, message), message, final: true });
}
