// The history of actions. It is read from the whole journal, never from the index, so that a key of any age is found,
// and so is damage on any line.
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../../base/atomic-file';
import { BatonError, ifExists } from '../../base/errors';
import { withLock } from '../../base/lock';
import { msg, type Text } from '../../base/message';
import { shellQuote } from '../../base/shell';
import { requireWritableData, type Project } from '../../git/project';
import { shortHash } from '../../git/repository';
import type { JournalEvent } from '../../journal/events';
import { appendEvent, journalFile, readEveryLine } from '../../journal/journal';
import type { ActionRecord } from '../../journal/work-records';
import { actionOf, blankAction, currentActions, livingProcesses, signFolder, type Action } from './action';

export interface KeyStatus {
  action: Action | undefined;
  /** Set if the journal is damaged in a way that may affect this key. */
  damage: Text | undefined;
}

interface Ledger {
  /** Oldest first. */
  records: Map<string, { event: JournalEvent<'action'>; line: number }>;
  /** The ids of all action events. */
  ids: Set<string>;
  damagedLines: number[];
}

/** Newest first. */
export async function listActions(project: Project): Promise<{ actions: Action[]; damagedLines: number[] }> {
  const eventsOf = ({ records }: Ledger): JournalEvent<'action'>[] =>
    [...records.values()].reverse().map(({ event }) => event);
  const ledger = await readLedger(project);
  return {
    actions: await currentActions(project, eventsOf(ledger), async () => eventsOf(await readLedger(project))),
    damagedLines: ledger.damagedLines,
  };
}

/** The lock is shared by all worktrees of the repository. */
export function withKeyLock<T>(project: Project, key: string, work: () => Promise<T>): Promise<T> {
  return withLock(path.join(project.dataDir, `action-${shortHash(key)}.lock`), work);
}

/** Locks the key, so that its status cannot change while `work` runs. */
export async function withKey<T>(project: Project, key: string, work: (status: KeyStatus) => Promise<T>): Promise<T> {
  if (!/^[^\p{C}\p{Zl}\p{Zp}]{1,200}$/u.test(key) || key !== key.trim()) {
    throw new BatonError(
      'usage',
      msg`Invalid key. Use one line of at most 200 characters, with no space at its ends, such as deploy-1.4.0.`,
    );
  }
  await requireWritableData(project);
  return withKeyLock(project, key, async () => {
    const { records, ids, damagedLines } = await readLedger(project);
    const { event, line = 0 } = records.get(key) ?? {};
    const [damaged, marker] = [damagedLines.find((found) => found > line), await readStartMarker(project, key)];
    const damage =
      damaged !== undefined
        ? msg`${journalFile(project)}:${damaged} is damaged, and may be a record of action ${key}`
        : marker !== undefined && !ids.has(marker)
          ? msg`${journalFile(project)} is damaged: it has lost the record that action ${key} was started`
          : undefined;
    return work({ action: event && actionOf(project, event), damage });
  });
}

export function damagedJournalError(key: string, damage: Text): BatonError {
  return new BatonError(
    'blocked',
    msg`${damage}, so nothing was run. A person can find out whether it happened, and record that with \`baton action resolve ${shellQuote(key)} done\` or \`not-done\`.`,
  );
}

/** Appends the action's state with these changes, and flushes it to disk. */
export async function recordAction(
  project: Project,
  key: string,
  old: ActionRecord,
  changes: Partial<ActionRecord>,
): Promise<Action> {
  const merged = { ...old, ...changes };
  const fields = Object.keys(blankAction('')) as (keyof ActionRecord)[];
  const data = { ...blankAction(''), ...Object.fromEntries(fields.map((field) => [field, merged[field]])) };
  const event = await appendEvent(project, 'action', data, key);
  if (old.attempt && !data.attempt) await rm(signFolder(project, old.attempt.mark), { recursive: true, force: true });
  return actionOf(project, event);
}

async function readLedger(project: Project): Promise<Ledger> {
  const ledger: Ledger = { records: new Map(), ids: new Set(), damagedLines: [] };
  (await readEveryLine(project)).forEach((found, index) => {
    const line = index + 1;
    if (found === 'damaged') ledger.damagedLines.push(line);
    if (typeof found === 'object' && found.type === 'action') {
      ledger.ids.add(found.id);
      ledger.records.delete(found.key ?? '');
      ledger.records.set(found.key ?? '', { event: found as JournalEvent<'action'>, line });
    }
  });
  return ledger;
}

/**
 * A start marker is a small file with the id of the event that last started or resolved an action. A journal that was
 * truncated, zeroed or deleted looks like one whose last write crashed. Only the marker reveals the loss.
 */
function readStartMarker(project: Project, key: string): Promise<string | undefined> {
  return ifExists(readFile(markerFile(project, key), 'utf8'));
}

export function writeStartMarker(project: Project, key: string, event: string): Promise<void> {
  return writeAtomic(markerFile(project, key), event, 0o600);
}

function markerFile({ dataDir }: Project, key: string): string {
  return path.join(dataDir, 'actions', shortHash(key));
}

/** `shown` is the event that the person saw. The call fails if the action has changed since then. */
export function resolveAction(
  project: Project,
  key: string,
  state: 'done' | 'not-done',
  shown?: string,
): Promise<Action> {
  return withKey(project, key, async (status) => {
    const { action, damage } = status;
    // A command that exited may have left a daemon running. Only a person can judge whether its work is finished.
    if (action?.state === 'running' && action.exitCode === null) throw stillRunningError(project, action);
    if (shown !== undefined) requireAsShown(key, status, shown);
    // If the journal is damaged, this key's record may be lost, so an unknown key is accepted.
    const old = damage === undefined ? requireKnown(key, status) : (action ?? blankAction(project.root));
    const reason = state === 'done' ? msg`A person said that it happened.` : msg`A person said that it did not happen.`;
    const settled = await recordAction(project, key, old, { state, attempt: null, settledBy: 'person', reason });
    await writeStartMarker(project, key, settled.event);
    return settled;
  });
}

export function requireKnown(key: string, { action }: KeyStatus): Action {
  if (action) return action;
  throw new BatonError('usage', msg`No action has the key “${key}”. \`baton action list\` shows them all.`);
}

export function requireAsShown(key: string, { action }: KeyStatus, shown: string): Action {
  if (action?.event === shown) return action;
  throw new BatonError(
    'blocked',
    msg`Action ${key} has changed since it was shown, so nothing was recorded. Look at it again.`,
  );
}

export function stillRunningError(project: Project, { key, attempt }: Action): BatonError {
  const pids = attempt ? livingProcesses(project, attempt) : [];
  return new BatonError(
    'blocked',
    msg`Action ${key} is still running (process ${pids.join(', ')}), so nothing was done. Try again when it has ended.`,
  );
}
