// The record of actions. Whether one may run is read from the whole journal and never from its cache: that finds a key
// of any age, and damage wherever it is.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { BatonError } from '../../base/errors';
import { withLock } from '../../base/lock';
import { shellQuote } from '../../base/shell';
import { requireWritableData, type Project } from '../../git/project';
import { shortHash } from '../../git/repository';
import type { JournalEvent } from '../../journal/events';
import { appendEvent, journalFile, readEveryLine } from '../../journal/journal';
import type { ActionRecord } from '../../journal/work-records';
import { actionOf, actionsOf, blankAction, signFolder, type Action } from './action';
import { witnessedIntent } from './witness';

export interface Entry {
  action: Action | undefined;
  /** Why its record may not be the whole truth. */
  doubt: string | undefined;
}

interface Ledger {
  /** Oldest first. */
  records: Map<string, { event: JournalEvent<'action'>; line: number }>;
  /** Of all actions' events. */
  ids: Set<string>;
  damagedLines: number[];
}

/** Every action, newest first, and the lines that are damaged. */
export async function listActions(project: Project): Promise<{ actions: Action[]; damagedLines: number[] }> {
  const eventsOf = ({ records }: Ledger): JournalEvent<'action'>[] =>
    [...records.values()].reverse().map(({ event }) => event);
  const ledger = await readLedger(project);
  return {
    actions: await actionsOf(project, eventsOf(ledger), async () => eventsOf(await readLedger(project))),
    damagedLines: ledger.damagedLines,
  };
}

/** Callers with the same key take turns, in whichever worktree they are. */
export function withKeyLock<T>(project: Project, key: string, work: () => Promise<T>): Promise<T> {
  return withLock(path.join(project.dataDir, `action-${shortHash(key)}.lock`), work);
}

/** The key's entry holds for as long as `work` runs. */
export async function withKey<T>(project: Project, key: string, work: (entry: Entry) => Promise<T>): Promise<T> {
  if (!/^[^\p{C}\p{Zl}\p{Zp}]{1,200}$/u.test(key) || key !== key.trim()) {
    throw new BatonError(
      'usage',
      'A key is one line of at most 200 characters, with no space at its ends, such as deploy-1.4.0.',
    );
  }
  await requireWritableData(project);
  return withKeyLock(project, key, async () => {
    const { records, ids, damagedLines } = await readLedger(project);
    const { event, line = 0 } = records.get(key) ?? {};
    const [damaged, intent] = [damagedLines.find((found) => found > line), await witnessedIntent(project, key)];
    const doubt =
      damaged !== undefined
        ? `${journalFile(project)}:${damaged} is damaged, and may be a record of action ${key}`
        : intent !== undefined && !ids.has(intent)
          ? `${journalFile(project)} is damaged: it has lost the record that action ${key} was started`
          : undefined;
    return work({ action: event && actionOf(project, event), doubt });
  });
}

export function inDoubt(key: string, doubt: string): BatonError {
  return new BatonError(
    'blocked',
    `${doubt}, so nothing was run. A person can find out whether it happened, and say so with \`baton action resolve ${shellQuote(key)} done\` or \`not-done\`.`,
  );
}

/** Appends the action's state with these changes. It is on the disk when this returns. */
export async function record(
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
