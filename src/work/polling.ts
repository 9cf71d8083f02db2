// Polls the `--until` commands that the user has allowed. The permission is a file in `BATON_HOME`, named after the
// wait and its exact command. The file also stores when the next poll is due, so that all windows share one back-off.
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { BatonError } from '../base/errors';
import { numberAt, tryParse } from '../base/json';
import { withLock } from '../base/lock';
import { msg } from '../base/message';
import { runShell } from '../base/shell';
import { clip } from '../base/text';
import { projectHome } from '../git/layout';
import type { Project } from '../git/project';
import { shortHash } from '../git/repository';
import { keptOutput } from '../journal/logs';
import { resolvePendingItem, type PendingItem } from './pending-items';

const FIRST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 5 * 60_000;
const TIMEOUT_MS = 60_000;

export function allowancesFolder({ root }: Project): string {
  return path.join(projectHome(root), 'waits');
}

export function isPolled(project: Project, wait: PendingItem): boolean {
  return wait.until !== null && wait.closed === null && existsSync(allowanceOf(project, wait));
}

export async function allowPolling(project: Project, wait: PendingItem): Promise<void> {
  if (wait.until === null || wait.closed) {
    throw new BatonError('usage', msg`${wait.id} is not an open wait with an --until command.`);
  }
  await writeAtomic(allowanceOf(project, wait), JSON.stringify({ polls: 0, due: 0 }), 0o600);
}

/** The exponential back-off after this many polls. */
export function pauseAfter(polls: number): number {
  return Math.min(FIRST_PAUSE_MS * 2 ** (polls - 1), LONGEST_PAUSE_MS);
}

/** Runs the command if it is allowed and due, and no other process is running it. Returns the wait once it closes. */
export async function pollIfDue(
  project: Project,
  wait: PendingItem,
  signal?: AbortSignal,
): Promise<PendingItem | undefined> {
  const file = allowanceOf(project, wait);
  const pollsIfDue = async (): Promise<number | undefined> => {
    const schedule = tryParse(await readFile(file, 'utf8').catch(() => ''));
    return (numberAt(schedule, 'due') ?? Infinity) <= Date.now() ? (numberAt(schedule, 'polls') ?? 0) : undefined;
  };
  const poll = async (): Promise<PendingItem | undefined> => {
    const polls = await pollsIfDue();
    if (polls === undefined || wait.until === null) return undefined;
    const options = { cwd: project.root, timeoutMs: TIMEOUT_MS, signal };
    const { ending, exitCode, output } = await runShell(wait.until, options);
    if (ending !== 'exited' || exitCode !== 0) {
      await writeAtomic(file, JSON.stringify({ polls: polls + 1, due: Date.now() + pauseAfter(polls + 1) }));
      return undefined;
    }
    const lastLine = keptOutput(output).trim().split('\n').at(-1);
    const answer = lastLine ? clip(lastLine, 300) : null;
    const closed = await resolvePendingItem(project, wait.id, { by: 'command', answer });
    await rm(file, { force: true });
    return closed;
  };
  if (!project.trusted || wait.closed || (await pollsIfDue()) === undefined) return undefined;
  return withLock(`${file}.lock`, poll, 0).catch((error: unknown) => {
    if (error instanceof BatonError && error.kind === 'blocked') return undefined;
    throw error;
  });
}

function allowanceOf(project: Project, { id, until }: PendingItem): string {
  return path.join(allowancesFolder(project), shortHash(JSON.stringify([id, until])));
}
