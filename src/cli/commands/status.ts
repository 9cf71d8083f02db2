import { t } from '@vscode/l10n';
import { STATE_KINDS } from '../../base/config';
import { problemLines } from '../../base/errors';
import { atMost, commaList, listSome, msg, plural, sentences, type Line, type Text } from '../../base/message';
import { failedFeatures } from '../../brief/failures';
import { SessionFinder } from '../../context/session-finder';
import { checkJson, describeCheck } from '../../evidence/check-result';
import { describeViolations } from '../../evidence/guard/guard';
import { describePasses, isOnlyClaimed, isVerified, type JudgedFeature } from '../../evidence/receipts';
import { RESTORE_INTERRUPTED } from '../../evidence/restore';
import { shortId } from '../../git/history';
import { uncommitted } from '../../git/status';
import { openItemLines } from '../../handoff/report';
import { isWorthArchiving } from '../../notes/archive';
import { plainDecision } from '../../notes/decisions/read';
import { countPassing, type Feature } from '../../notes/features/feature';
import type { Progress } from '../../notes/progress/read';
import { topicsOf } from '../../notes/progress/topics';
import { nameOfTask } from '../../notes/task/files';
import { RUN_STATES } from '../../run/describe';
import type { Assignment } from '../../sessions/holds';
import { describeOverlaps, findOverlaps } from '../../sessions/overlaps';
import { Overview } from '../../status/overview';
import { readStatus, type Status } from '../../status/status';
import { readTaskState } from '../../status/task-state';
import { workplaceJson, workplaceLine } from '../../tasks/list';
import { countWaitingForUser, FULL_LIST, workLines, type Work } from '../../work/work';
import { jsonOption, type Cli } from '../cli';
import { itemsJson } from '../output';
import { actionJson } from './actions';
import { deliverableJson, pendingItemJson } from './pending-items';

export function addStatus(cli: Cli): void {
  cli.program
    .command('status')
    .summary(t('show the task’s state, progress and last check'))
    .description(t('show the task’s state, pending items, progress, features, decisions and the last check'))
    .addOption(jsonOption())
    .action(async (options) => {
      const status = await readStatus(await cli.project(), 'whole');
      const { project, journal, work } = status;
      const finder = new SessionFinder(project.root);
      const task = await readTaskState(status, finder);
      const sessions = await finder.sessions(project.config);
      const places = await new Overview().read(status, sessions);
      const overlaps = await findOverlaps(project, status, journal, sessions);
      const parallel = {
        tasks: places.map(workplaceJson),
        overlaps: overlaps.map(({ file, sessions: both }) => ({ file, sessions: both.map(({ id }) => id) })),
      };
      cli.report(options, options.json ? { ...task, ...statusJson(status), ...workJson(work), ...parallel } : {}, [
        ...(places.length > 1 ? [msg`Tasks:`, ...places.map(workplaceLine)] : []),
        ...describeOverlaps(overlaps),
        task.state !== 'idle' && msg`State: ${{ ...RUN_STATES, blocked: msg`blocked` }[task.state]}. ${task.reason}`,
        ...workLines(work, FULL_LIST),
        ...statusLines(status),
      ]);
    });
}

function workJson(work: Work): object {
  return {
    needsUser: countWaitingForUser(work),
    questions: work.questions.map(pendingItemJson),
    waits: work.waits.map((wait) => ({ ...pendingItemJson(wait), polled: wait.polled })),
    blocks: work.blocks.map(pendingItemJson),
    closed: work.closed.map(pendingItemJson),
    actions: work.actions.map(actionJson),
    deliverables: work.deliverables.map(deliverableJson),
  };
}

function statusJson(status: Status): object {
  const { project, progress, decisions, features, sources, git, check, guard, drift, problems } = status;
  return {
    root: project.root,
    task: nameOfTask(status.task),
    progress: progress ? progressJson(progress, status) : null,
    decisions: decisions
      ? { file: decisions.file, others: sources.decisions.others, items: decisions.items.map(plainDecision) }
      : null,
    features: features
      ? {
          file: features.file,
          others: sources.features.others,
          total: features.items.length,
          passing: countPassing(features.items),
          verified: features.items.filter(isVerified).length,
          claimed: features.items.filter(isOnlyClaimed).length,
          next: status.assignment.next?.id ?? null,
          items: features.items.map(featureJson),
        }
      : null,
    git: git
      ? {
          branch: git.branch,
          head: git.head,
          operation: git.operation,
          uncommitted: uncommitted(git),
          outside: git.outside.map((change) => change.path),
        }
      : null,
    packages: status.packages.map(({ folder, file, next }) => ({ folder, file, next: next?.text ?? null })),
    check: check ? { ...checkJson(check), time: check.time, current: check.current } : null,
    violations: guard?.violations ?? [],
    retirements: guard?.retirements ?? [],
    drift,
    problems,
  };
}

function progressJson(progress: Progress, { current, sources, otherNotes, ownNotes }: Status): object {
  const kinds = ['done', 'doing', 'next', 'stillOpen', 'issues', 'lessons'] as const;
  return {
    file: progress.file,
    others: sources.progress.others,
    alsoRead: otherNotes.map(({ file }) => file),
    writesTo: ownNotes.file,
    checked: progress.checked,
    unchecked: progress.unchecked,
    goal: current.goal.map(({ text }) => text).join(' ') || null,
    ...Object.fromEntries(kinds.map((kind) => [kind, itemsJson(current[kind])])),
    outline: topicsOf(progress),
  };
}

function featureJson(feature: JudgedFeature): object {
  const { id, title, passes, marked, evidence, standing, command, status, category, steps, line } = feature;
  const receipt = feature.receipt ? { ...feature.receipt, log: undefined } : null;
  return { id, title, passes, marked, evidence, standing, command, status, category, steps, line, receipt };
}

function statusLines(status: Status): Line[] {
  const { project, progress, current, decisions, features, git, check, problems, guard, drift, interrupted } = status;
  const hasOpenItems = current.doing.length + current.next.length + current.issues.length > 0;
  const topics = progress && !hasOpenItems ? topicsOf(progress).slice(0, 10) : [];
  const newest = decisions?.newestFirst[0];
  const outside = git?.outside.map((change) => change.path) ?? [];
  return [
    ...problemLines(problems),
    interrupted && RESTORE_INTERRUPTED,
    guard && describeViolations(guard),
    ...drift.map(({ file, line, message, remedy }) => msg`Drift (${file}:${line}): ${sentences(message, remedy)}`),
    git ? gitLine(git) : project.withoutGit,
    outside.length > 0 && msg`Uncommitted outside this folder: ${listSome(outside, 10)}`,
    check &&
      (check.current === false
        ? msg`Check, on older code: ${describeCheck(check)}`
        : msg`Check: ${describeCheck(check)}`),
    features && featuresLine(features.file, features.items, status.assignment.next),
    ...takenLines(status.assignment),
    ...failedFeatures(features?.items ?? []),
    decisions &&
      (newest
        ? msg`Decisions (${decisions.file}): ${decisions.items.length}. Newest: ${newest.title}`
        : msg`Decisions (${decisions.file}): ${decisions.items.length}`),
    progress && msg`Progress (${progress.file}): ${current.done.length} done`,
    current.goal[0] && msg`Goal: ${current.goal[0].text}`,
    ...openItemLines(current, 10),
    ...topics.map(({ text, line }) => msg`  line ${line}: ${text}`),
    ...stateFileLines(status),
  ];
}

function gitLine(git: NonNullable<Status['git']>): Text {
  const changed = uncommitted(git).length;
  return commaList([
    git.branch ?? msg`Detached`,
    git.head === null ? msg`no commits yet` : msg`at ${shortId(git.head)}`,
    changed + git.outside.length === 0
      ? msg`tree clean`
      : msg`${plural(changed + git.outside.length, 'file')} uncommitted`,
    git.operation && msg`${git.operation} in progress`,
  ]);
}

/** Why the next feature may not be the first that does not pass. */
function takenLines({ others, unmerged }: Assignment): Text[] {
  return [
    ...others.flatMap(({ feature, agentName, branch }) =>
      feature ? msg`  ${feature.id}: held by ${commaList([agentName, branch !== null && msg`branch ${branch}`])}` : [],
    ),
    ...atMost(
      unmerged.map(({ feature, branch }) => msg`${feature.id}: verified on the branch ${branch}, which is not merged`),
      5,
      '  ',
    ),
  ];
}

function featuresLine(file: string, features: readonly JudgedFeature[], next: Feature | undefined): Text {
  const line = msg`Features (${file}): ${features.length === 0 ? msg`none listed` : describePasses(features)}`;
  return next ? msg`${line}. Next is ${next.id}: ${next.title}` : line;
}

function stateFileLines({ otherNotes, ownNotes, sources, mergeable, packages }: Status): Line[] {
  const read = otherNotes.map(({ file }) => file);
  return [
    ...mergeable.map((file) => msg`Run \`baton keep-both\` to merge both sides of ${file}.`),
    ...packages.map(({ file, next }) =>
      next ? msg`A package’s notes: ${file}. Next: ${next.text}` : msg`A package’s notes: ${file}`,
    ),
    ownNotes.progress &&
      isWorthArchiving(ownNotes.progress) &&
      msg`${ownNotes.file} is over 20 KB. Run \`baton archive\` to move its old entries out.`,
    read.length > 0 && msg`Also read: ${read.join(', ')}.`,
    ...STATE_KINDS.map((kind) => {
      const unused = sources[kind].others.filter((file) => !read.includes(file));
      return (
        unused.length > 0 &&
        msg`Also found: ${unused.join(', ')}. To use one, set "files.${kind}" in .baton/config.json.`
      );
    }),
    packages.length === 0 &&
      STATE_KINDS.every((kind) => sources[kind].file === undefined) &&
      msg`No state files were found. Run \`baton init\` to create them.`,
  ];
}
