// An approval holds for one command, on one state of the code, and perhaps for a time.
import { existsSync } from 'node:fs';
import { BatonError } from '../../base/errors';
import { listSome, localMinute } from '../../base/text';
import { codeFingerprint, wherePossible } from '../../evidence/code';
import { openProject, type Project } from '../../git/project';
import { toProject } from '../../git/repository';
import { diffTrees } from '../../git/trees';
import type { ActionRecord } from '../../journal/work-records';
import { readStateFiles } from '../../notes/state-files';
import { hasExpired, type Action } from './action';
import { inDoubt, record, withKey } from './ledger';
import { requireAsShown, requireKnown } from './settle';

/** What a person is asked to approve. */
export interface Proposal {
  action: Action;
  /** The code as it is now; null without git. */
  code: string | null;
  /** How that differs from the code for which the approval was asked. */
  change: string | undefined;
}

export async function presentCode(project: Project): Promise<string | null> {
  const code = await codeFingerprint(project, await readStateFiles(project));
  if (code !== null || !project.repo) return code;
  throw new BatonError(
    'failed',
    'Git could not read the code, so no approval can be given or checked. Run `git status` to see why.',
  );
}

/** Why `old` does not let this command run on this code. */
export async function lapses(
  project: Project,
  old: ActionRecord,
  command: ActionRecord['command'],
  code: string | null,
): Promise<string[]> {
  return [
    old.command &&
      old.command.hash !== command?.hash &&
      (old.command.text === command?.text
        ? 'A masked secret in the command has changed.'
        : `The command was \`${old.command.text}\`.`),
    old.command && old.command.folder !== command?.folder && `The folder was ${old.command.folder}.`,
    old.approval && (await codeChange(project, old.code, code)),
    hasExpired(old) && `The approval expired at ${localMinute(new Date(old.approval?.until ?? 0))}.`,
  ].filter((reason) => typeof reason === 'string');
}

export async function propose(project: Project, key: string): Promise<Proposal> {
  const action = await withKey(project, key, (entry) => Promise.resolve(requireKnown(key, entry)));
  if (!action.needsApproval || (action.state !== 'awaiting-approval' && action.state !== 'not-done')) {
    throw new BatonError(
      'usage',
      `Action ${key} ${action.needsApproval ? `is ${action.state}` : 'has asked for no approval'}, so there is nothing to approve.`,
    );
  }
  // It may have been asked for in another worktree, whose code is the one that will run.
  const asker = action.root === project.root || !existsSync(action.root) ? project : await openProject(action.root);
  const code = await presentCode(asker);
  return { action, code, change: await codeChange(asker, action.code, code) };
}

/** Approves what was proposed, and nothing that has taken its place since. */
export function approve(project: Project, { action: { key, event }, code }: Proposal, forMs?: number): Promise<Action> {
  return withKey(project, key, (entry) => {
    const action = requireAsShown(key, entry, event);
    if (entry.doubt !== undefined) throw inDoubt(key, entry.doubt);
    const until = forMs === undefined ? null : new Date(Date.now() + forMs).toISOString();
    return record(project, key, action, {
      state: 'not-done',
      code,
      approval: { until },
      reason: null,
      settledBy: 'person',
    });
  });
}

/** Takes an approval back, or declines to give one. A command that is running is not stopped. */
export function revoke(project: Project, key: string): Promise<Action> {
  return withKey(project, key, async (entry) => {
    const action = requireKnown(key, entry);
    if (action.state === 'running') {
      throw new BatonError('blocked', `Action ${key} is running already. Revoke its approval once it has ended.`);
    }
    if (!action.approval && action.state !== 'awaiting-approval') return action;
    if (entry.doubt !== undefined) throw inDoubt(key, entry.doubt);
    if (action.state === 'done' || action.state === 'unconfirmed') {
      return record(project, key, action, { approval: null });
    }
    const reason = action.approval ? 'The approval was revoked.' : 'The approval was declined.';
    return record(project, key, action, { state: 'not-done', approval: null, reason, settledBy: 'person' });
  });
}

async function codeChange(project: Project, from: string | null, to: string | null): Promise<string | undefined> {
  if (from === to) return undefined;
  const files =
    from === null || to === null
      ? null
      : await wherePossible(project, async (repo) =>
          (await diffTrees(repo, from, to)).map(({ name }) => toProject(repo, name)),
        );
  return `The code has changed${files ? `: ${listSome(files, 10)}` : ''}.`;
}
