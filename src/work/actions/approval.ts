// An approval is valid for one command on one version of the code, and may expire.
import { existsSync } from 'node:fs';
import { BatonError } from '../../base/errors';
import { listSome, msg, type Text } from '../../base/message';
import { localMinute } from '../../base/text';
import { codeFingerprint, withWritableRepo } from '../../evidence/fingerprint';
import { openProject, type Project } from '../../git/project';
import { toProject } from '../../git/repository';
import { diffTrees } from '../../git/trees';
import type { ActionRecord } from '../../journal/work-records';
import { readStateFiles } from '../../notes/state-files';
import { hasExpired, type Action } from './action';
import { damagedJournalError, recordAction, requireAsShown, requireKnown, withKey } from './ledger';

/** What a person is asked to approve. */
export interface ApprovalRequest {
  action: Action;
  /** The fingerprint of the current code. Null without git. */
  code: string | null;
  /** How the code has changed since the approval was requested. */
  change: Text | undefined;
}

export async function currentCode(project: Project): Promise<string | null> {
  const code = await codeFingerprint(project, await readStateFiles(project));
  if (code !== null || !project.repo) return code;
  throw new BatonError(
    'failed',
    msg`Git could not read the code, so no approval can be given or checked. Run \`git status\` to see why.`,
  );
}

/** The reasons why the approval in `old` does not cover this command and this code. */
export async function approvalProblems(
  project: Project,
  old: ActionRecord,
  command: ActionRecord['command'],
  code: string | null,
): Promise<Text[]> {
  return [
    old.command &&
      old.command.hash !== command?.hash &&
      (old.command.text === command?.text
        ? msg`A masked secret in the command has changed.`
        : msg`The command was \`${old.command.text}\`.`),
    old.command && old.command.folder !== command?.folder && msg`The folder was ${old.command.folder}.`,
    old.approval && (await codeChange(project, old.code, code)),
    hasExpired(old) && msg`The approval expired at ${localMinute(new Date(old.approval?.until ?? 0))}.`,
  ].flatMap((reason) => reason || []);
}

export async function readApprovalRequest(project: Project, key: string): Promise<ApprovalRequest> {
  const action = await withKey(project, key, (status) => Promise.resolve(requireKnown(key, status)));
  if (!action.needsApproval) {
    throw new BatonError('usage', msg`Action ${key} has not asked for approval, so there is nothing to approve.`);
  }
  if (action.state !== 'awaiting-approval' && action.state !== 'not-done') {
    const state = { running: msg`running`, unconfirmed: msg`unconfirmed`, done: msg`done` }[action.state];
    throw new BatonError('usage', msg`Action ${key} is ${state}, so there is nothing to approve.`);
  }
  // If another worktree requested the approval, that worktree's code is what will run.
  const asker = action.root === project.root || !existsSync(action.root) ? project : await openProject(action.root);
  const code = await currentCode(asker);
  return { action, code, change: await codeChange(asker, action.code, code) };
}

/** Fails if the action has changed since it was shown to the person. */
export function approveAction(
  project: Project,
  { action: { key, event }, code }: ApprovalRequest,
  forMs?: number,
): Promise<Action> {
  return withKey(project, key, (status) => {
    const action = requireAsShown(key, status, event);
    if (status.damage !== undefined) throw damagedJournalError(key, status.damage);
    const until = forMs === undefined ? null : new Date(Date.now() + forMs).toISOString();
    return recordAction(project, key, action, {
      state: 'not-done',
      code,
      approval: { until },
      reason: null,
      settledBy: 'person',
    });
  });
}

/** Revokes or declines an approval. It does not stop a running command. */
export function revokeApproval(project: Project, key: string): Promise<Action> {
  return withKey(project, key, async (status) => {
    const action = requireKnown(key, status);
    if (action.state === 'running') {
      throw new BatonError('blocked', msg`Action ${key} is running already. Revoke its approval once it has ended.`);
    }
    if (!action.approval && action.state !== 'awaiting-approval') return action;
    if (status.damage !== undefined) throw damagedJournalError(key, status.damage);
    if (action.state === 'done' || action.state === 'unconfirmed') {
      return recordAction(project, key, action, { approval: null });
    }
    const reason = action.approval ? msg`The approval was revoked.` : msg`The approval was declined.`;
    return recordAction(project, key, action, { state: 'not-done', approval: null, reason, settledBy: 'person' });
  });
}

async function codeChange(project: Project, from: string | null, to: string | null): Promise<Text | undefined> {
  if (from === to) return undefined;
  const files =
    from === null || to === null
      ? null
      : await withWritableRepo(project, async (repo) =>
          (await diffTrees(repo, from, to)).map(({ name }) => toProject(repo, name)),
        );
  return files ? msg`The code has changed: ${listSome(files, 10)}.` : msg`The code has changed.`;
}
