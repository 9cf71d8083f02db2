// Polls the `--until` commands that the user has allowed. An allowance is a file in `BATON_HOME`, named for the wait and
// its exact command. It also holds when the next poll is due, so that all windows share one back-off.
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { BatonError } from '../base/errors';
import { numberAt, tryParse } from '../base/json';
import { withLock } from '../base/lock';
import { runShell } from '../base/shell';
import { clip } from '../base/text';
import { projectHome } from '../git/layout';
import type { Project } from '../git/project';
import { shortHash } from '../git/repository';
import { keptOutput } from '../journal/logs';
import { resolveMatter, type Matter } from './matters';

const FIRST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 5 * 60_000;
const TIMEOUT_MS = 60_000;

export function allowancesFolder({ root }: Project): string {
  return path.join(projectHome(root), 'waits');
}

export function isPolled(project: Project, wait: Matter): boolean {
  return wait.until !== null && wait.closed === null && existsSync(allowanceOf(project, wait));
}

export async function allowPolling(project: Project, wait: Matter): Promise<void> {
  if (wait.until === null || wait.closed) {
    throw new BatonError('usage', `${wait.id} is no open wait with an --until command.`);
  }
  await writeAtomic(allowanceOf(project, wait), JSON.stringify({ polls: 0, due: 0 }), 0o600);
}

/** How long to leave a command alone after this many polls. */
export function pauseAfter(polls: number): number {
  return Math.min(FIRST_PAUSE_MS * 2 ** (polls - 1), LONGEST_PAUSE_MS);
}

/** Runs the command if it is allowed and due, and no one else is running it. Returns the wait if that has closed it. */
export async function pollIfDue(project: Project, wait: Matter, signal?: AbortSignal): Promise<Matter | undefined> {
  const file = allowanceOf(project, wait);
  const pollsIfDue = async (): Promise<number | undefined> => {
    const schedule = tryParse(await readFile(file, 'utf8').catch(() => ''));
    return (numberAt(schedule, 'due') ?? Infinity) <= Date.now() ? (numberAt(schedule, 'polls') ?? 0) : undefined;
  };
  const poll = async (): Promise<Matter | undefined> => {
    const polls = await pollsIfDue();
    if (polls === undefined || wait.until === null) return undefined;
    const { ending, exitCode, output } = await runShell(wait.until, {
      cwd: project.root,
      timeoutMs: TIMEOUT_MS,
      signal,
    });
    if (ending !== 'exited' || exitCode !== 0) {
      await writeAtomic(file, JSON.stringify({ polls: polls + 1, due: Date.now() + pauseAfter(polls + 1) }));
      return undefined;
    }
    const lastLine = keptOutput(output).trim().split('\n').at(-1);
    const closed = await resolveMatter(project, wait.id, {
      by: 'command',
      answer: lastLine ? clip(lastLine, 300) : null,
    });
    await rm(file, { force: true });
    return closed;
  };
  if (!project.trusted || wait.closed || (await pollsIfDue()) === undefined) return undefined;
  return withLock(`${file}.lock`, poll, 0).catch((error: unknown) => {
    if (error instanceof BatonError && error.kind === 'blocked') return undefined;
    throw error;
  });
}

function allowanceOf(project: Project, { id, until }: Matter): string {
  return path.join(allowancesFolder(project), shortHash(JSON.stringify([id, until])));
}
