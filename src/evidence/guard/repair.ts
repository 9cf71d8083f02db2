// Undoes what the guard reports, and keeps every other change.
import { writeAtomic } from '../../base/atomic-file';
import { decodeText } from '../../base/encoding';
import { BatonError, collectProblem, describeProblem } from '../../base/errors';
import { msg, sentences, type Text } from '../../base/message';
import { resolveInside } from '../../base/paths';
import { readStateText, writeStateText } from '../../base/text-file';
import { shortId } from '../../git/history';
import { withFilesLock, type Project } from '../../git/project';
import { readJournal } from '../../journal/journal';
import { setCommand, setPasses } from '../../notes/features/edit';
import type { Feature } from '../../notes/features/feature';
import { readStateFiles, type StateFiles } from '../../notes/state-files';
import { checkedOut } from '../fingerprint';
import { isVerified, judgeFeatures, type JudgedFeature } from '../receipts';
import { takeSnapshot } from '../snapshots';
import type { BaselineStart } from './baseline';
import { compareLists, findChanges } from './compare';
import { passingInBaseline, readGuard, readVersion, type Guard } from './guard';
import { listEncoding } from './list-decoder';
import { countAdded } from './next-baseline';
import { originalCommand } from './originals';
import { repairListText } from './repair-text';
import { parseVersion, type ListVersion } from './version';

/** Returns the violations, and the snapshot of the list before the repair. */
export function repairList(
  project: Project,
  since?: BaselineStart,
): Promise<(Guard & { snapshot?: string }) | undefined> {
  return withFilesLock(project, async () => {
    const state = await readStateFiles(project);
    const guard = await readGuard(project, state, since);
    if (guard?.damage) throw unreadableListError(guard);
    if (!guard?.baseline || guard.violations.length === 0) return guard;
    const { file } = guard;
    const baseline = parseVersion(file, guard.baseline.text);
    const [old, now] = [await readStateText(project, file), await readVersion(project, file)];
    const repaired = await collectProblem([], () => Promise.resolve(parseVersion(file, repairListText(baseline, now))));
    if (
      !repaired ||
      compareLists(baseline.items, repaired.items).length > 0 ||
      countAdded(baseline, repaired) !== countAdded(baseline, now)
    ) {
      const cause = msg`The structure of ${file} has changed too much to repair, so nothing was written.`;
      throw new BatonError('failed', sentences(cause, restoreHint(guard)));
    }
    const text = await followReceipts(project, state, guard, withCommands(guard, repaired, now), now);
    const { id } = await takeSnapshot(project, msg`Before a repair`);
    const kept = old?.text.trim() ? old : undefined;
    const committed = !kept && text === baseline.text ? guard.baseline.bytes : undefined;
    // The committed bytes may be in an encoding that the setting no longer names.
    if (committed && (await decodeText(committed, listEncoding(project, file)))?.text === text) {
      await writeAtomic(await resolveInside(project.boundary, project.root, file), committed);
    } else await writeStateText(project, file, kept, text);
    return { ...guard, snapshot: id };
  });
}

/** A deleted entry is restored with the command that ran for it, even if that was never committed. */
function withCommands({ file, history }: Guard, repaired: ListVersion, now: ListVersion): ListVersion {
  let { text } = repaired;
  for (const { old, now: present } of findChanges(repaired.items, now.items)) {
    const command = present || old.verify !== null ? undefined : originalCommand(old, repaired.items, history);
    if (command !== undefined) text = setCommand(file, text, old, command) ?? text;
  }
  return parseVersion(file, text);
}

/** Sets each restored entry's status from the receipts for its restored wording and command, not the changed ones. */
async function followReceipts(
  project: Project,
  state: StateFiles,
  guard: Guard,
  repaired: ListVersion,
  now: ListVersion,
): Promise<string> {
  const [journal, { code, branch }] = await Promise.all([readJournal(project), checkedOut(project, state)]);
  const judge = ({ items }: ListVersion): Map<Feature, JudgedFeature | undefined> => {
    const marked = items.map((entry) => ({ ...entry, passes: true }));
    const judged = judgeFeatures(marked, journal, code, { worktree: project.worktree, branch });
    return new Map(items.map((entry, index) => [entry, judged[index]]));
  };
  const [restored, damaged] = [judge(repaired), judge(now)];
  const passedBefore = passingInBaseline(guard, repaired.items);
  const { file } = guard;
  let { text } = repaired;
  for (const { violation, old, now: present } of findChanges(repaired.items, now.items)) {
    if (violation.kind === 'reordered') continue;
    const [own, other] = [restored.get(old), present && damaged.get(present)];
    const passedByChange =
      (other && isVerified(other)) === true || (violation.kind === 'check-changed' && !passedBefore.has(old));
    const passes = own?.receipt ? isVerified(own) : old.passes && !passedByChange;
    if (passes !== old.passes) text = setPasses(file, text, old, passes);
  }
  return text;
}

export function unreadableListError(guard: Guard): BatonError {
  const cause = guard.damage && describeProblem(guard.damage);
  return new BatonError('usage', sentences(cause, msg`Fix that first.`, restoreHint(guard)));
}

function restoreHint({ file, baseline }: Guard): Text | undefined {
  if (!baseline?.commit) return undefined;
  return msg`Run \`baton restore ${shortId(baseline.commit)} ${file}\` to restore the earlier version of the file.`;
}
