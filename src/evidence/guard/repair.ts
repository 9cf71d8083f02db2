// Undoes what the guard reports, and keeps every other change.
import { writeAtomic } from '../../base/atomic-file';
import { BatonError, collectProblem, describeProblem } from '../../base/errors';
import { resolveInside } from '../../base/paths';
import { readStateText, writeStateText } from '../../base/text-file';
import { currentBranch, shortId } from '../../git/history';
import { requireRepository, withFilesLock, type Project } from '../../git/project';
import { readJournal } from '../../journal/journal';
import { setCommand, setPasses } from '../../notes/features/edit';
import type { Feature } from '../../notes/features/feature';
import { readStateFiles, type StateFiles } from '../../notes/state-files';
import { codeFingerprint } from '../code';
import { isVerified, judgeFeatures, type JudgedFeature } from '../receipts';
import { takeSnapshot } from '../snapshots';
import type { Baseline } from './baseline';
import { compareLists, findChanges } from './compare';
import { firstCommand } from './first-forms';
import { readGuard, readVersion, type Guard } from './guard';
import { matchEntries } from './match';
import { mendList } from './mend';
import { added } from './settle';
import { parseVersion, type Version } from './version';

/** Returns what was wrong, and the snapshot that holds the list as it was. */
export function repairList(project: Project, since?: Baseline): Promise<(Guard & { snapshot?: string }) | undefined> {
  return withFilesLock(project, async () => {
    const state = await readStateFiles(project);
    const guard = await readGuard(project, state, since);
    if (guard?.damage) throw unreadable(guard);
    if (!guard?.baseline || guard.violations.length === 0) return guard;
    const { file } = guard;
    const baseline = parseVersion(file, guard.baseline.text);
    const [old, now] = [await readStateText(project, file), await readVersion(project, file)];
    const mended = await collectProblem([], () => Promise.resolve(parseVersion(file, mendList(baseline, now))));
    if (
      !mended ||
      compareLists(baseline.items, mended.items).length > 0 ||
      added(baseline, mended) !== added(baseline, now)
    ) {
      throw new BatonError(
        'failed',
        `${file} has changed its shape too much to be repaired, so nothing was written. ${wayBack(guard)}`,
      );
    }
    const text = await followReceipts(project, state, guard, withCommands(guard, mended, now), now);
    const { id } = await takeSnapshot(project, 'Before a repair');
    const kept = old?.text.trim() ? old : undefined;
    const committed = !kept && text === baseline.text ? guard.baseline.bytes : undefined;
    if (committed) await writeAtomic(await resolveInside(project.boundary, project.root, file), committed);
    else await writeStateText(project, file, kept, text);
    return { ...guard, snapshot: id };
  });
}

/** A deleted entry comes back with the command that ran for it, even if that was never committed. */
function withCommands({ file, knowledge }: Guard, mended: Version, now: Version): Version {
  let { text } = mended;
  for (const { old, now: present } of findChanges(mended.items, now.items)) {
    const command = present || old.verify !== null ? undefined : firstCommand(old, mended.items, knowledge);
    if (command !== undefined) text = setCommand(file, text, old, command) ?? text;
  }
  return parseVersion(file, text);
}

/** An entry that is put back passes if a receipt for its words and its command says so, and not by one for others. */
async function followReceipts(
  project: Project,
  state: StateFiles,
  { file, promised }: Guard,
  mended: Version,
  now: Version,
): Promise<string> {
  const [journal, code, branch = null] = await Promise.all([
    readJournal(project),
    codeFingerprint(project, state),
    currentBranch(requireRepository(project)),
  ]);
  const judge = ({ items }: Version): Map<Feature, JudgedFeature | undefined> => {
    const marked = items.map((entry) => ({ ...entry, passes: true }));
    const judged = judgeFeatures(marked, journal, code, { worktree: project.worktree, branch });
    return new Map(items.map((entry, index) => [entry, judged[index]]));
  };
  const [restored, damaged] = [judge(mended), judge(now)];
  const passedBefore = new Set(
    [...matchEntries<Feature>(promised, mended.items)].flatMap(([old, entry]) => (old.passes ? entry : [])),
  );
  let { text } = mended;
  for (const { violation, old, now: present } of findChanges(mended.items, now.items)) {
    if (violation.kind === 'reordered') continue;
    const [own, other] = [restored.get(old), present && damaged.get(present)];
    const isWon =
      (other && isVerified(other)) === true || (violation.kind === 'check-changed' && !passedBefore.has(old));
    const passes = own?.receipt ? isVerified(own) : old.passes && !isWon;
    if (passes !== old.passes) text = setPasses(file, text, old, passes);
  }
  return text;
}

export function unreadable(guard: Guard): BatonError {
  return new BatonError(
    'usage',
    `${guard.damage ? describeProblem(guard.damage) : ''} Mend that first. ${wayBack(guard)}`.trim(),
  );
}

function wayBack({ file, baseline }: Guard): string {
  return baseline?.commit
    ? `\`baton restore ${shortId(baseline.commit)} ${file}\` puts the whole earlier file back.`
    : '';
}
