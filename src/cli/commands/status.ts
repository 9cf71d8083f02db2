import { STATE_KINDS } from '../../base/config';
import type { Line } from '../../base/message';
import { plural } from '../../base/text';
import { describeCheck } from '../../evidence/check-summary';
import { describeViolations } from '../../evidence/guard/guard';
import { describePasses, isOnlyClaimed, isVerified, type JudgedFeature } from '../../evidence/receipts';
import { INTERRUPTED } from '../../evidence/restore';
import { shortId } from '../../git/history';
import { uncommitted } from '../../git/status';
import { failedFeatures } from '../../handoff/brief/failures';
import { openItemLines, problemLines } from '../../handoff/report';
import { readStatus, type Status } from '../../handoff/status';
import { readTaskState } from '../../handoff/task-state';
import { isWorthArchiving } from '../../notes/archive';
import { plainDecision } from '../../notes/decisions/read';
import { countPassing, nextFeature } from '../../notes/features/feature';
import { topicsOf } from '../../notes/progress/topics';
import { ROOMY, workLines } from '../../work/describe';
import { countNeeds, type Work } from '../../work/work';
import { jsonOption, type Cli } from '../cli';
import { itemsJson } from '../output';
import { actionJson } from './action';
import { checkJson } from './check';
import { deliverableJson } from './deliver';
import { matterJson } from './matters';

export function addStatus(cli: Cli): void {
  cli.program
    .command('status')
    .description('show the task’s state, what waits, progress, features, decisions and the last check')
    .addOption(jsonOption())
    .action(async (options) => {
      const status = await readStatus(await cli.project(), 'whole');
      const task = await readTaskState(status);
      const { work } = status;
      cli.report(options, options.json ? { ...task, ...statusJson(status), ...workJson(work) } : {}, [
        task.state !== 'idle' && `State: ${task.state.replaceAll('-', ' ')}. ${task.reason}`,
        ...workLines(work, ROOMY),
        ...statusLines(status),
      ]);
    });
}

function workJson(work: Work): object {
  return {
    needsUser: countNeeds(work),
    questions: work.questions.map(matterJson),
    waits: work.waits.map((wait) => ({ ...matterJson(wait), polled: wait.polled })),
    blocks: work.blocks.map(matterJson),
    closed: work.closed.map(matterJson),
    actions: work.actions.map(actionJson),
    deliverables: work.deliverables.map(deliverableJson),
  };
}

function statusJson({
  project,
  progress,
  current,
  decisions,
  features,
  otherNotes,
  ownNotes,
  sources,
  git,
  check,
  guard,
  drift,
  problems,
}: Status): object {
  return {
    root: project.root,
    progress: progress
      ? {
          file: progress.file,
          others: sources.progress.others,
          alsoRead: otherNotes.map(({ file }) => file),
          writesTo: ownNotes.file,
          checked: progress.checked,
          unchecked: progress.unchecked,
          goal: current.goal.map(({ text }) => text).join(' ') || null,
          ...Object.fromEntries(
            (['done', 'doing', 'next', 'stillOpen', 'issues', 'lessons'] as const).map((kind) => [
              kind,
              itemsJson(current[kind]),
            ]),
          ),
          outline: topicsOf(progress),
        }
      : null,
    decisions: decisions
      ? {
          file: decisions.file,
          others: sources.decisions.others,
          items: decisions.items.map(plainDecision),
        }
      : null,
    features: features
      ? {
          file: features.file,
          others: sources.features.others,
          total: features.items.length,
          passing: countPassing(features.items),
          verified: features.items.filter(isVerified).length,
          claimed: features.items.filter(isOnlyClaimed).length,
          next: nextFeature(features.items)?.id ?? null,
          items: features.items.map(featureJson),
        }
      : null,
    git: git
      ? {
          branch: git.branch,
          head: git.head,
          operation: git.operation,
          uncommitted: uncommitted(git),
        }
      : null,
    check: check ? { ...checkJson(check), time: check.time, current: check.current } : null,
    violations: guard?.violations ?? [],
    retirements: guard?.retirements ?? [],
    drift,
    problems,
  };
}

function featureJson(feature: JudgedFeature): object {
  const { id, title, passes, marked, evidence, standing, command, status, category, steps, line, receipt } = feature;
  return {
    id,
    title,
    passes,
    marked,
    evidence,
    standing,
    command,
    status,
    category,
    steps,
    line,
    receipt: receipt ? { ...receipt, log: undefined } : null,
  };
}

function statusLines({
  project,
  progress,
  otherNotes,
  ownNotes,
  current,
  decisions,
  features,
  sources,
  git,
  check,
  problems,
  mergeable,
  guard,
  drift,
  interrupted,
}: Status): Line[] {
  const read = otherNotes.map(({ file }) => file);
  const next = features && nextFeature(features.items);
  const topics =
    progress && current.doing.length + current.next.length + current.issues.length === 0
      ? topicsOf(progress).slice(0, 10)
      : [];
  return [
    ...problemLines(problems),
    interrupted && INTERRUPTED,
    guard && describeViolations(guard),
    ...drift.map(({ file, line, message, remedy }) => `Drift (${file}:${line}): ${message} ${remedy}`),
    git
      ? `${git.branch ?? 'Detached'}, ${git.head === null ? 'no commits yet' : `at ${shortId(git.head)}`}, ${uncommitted(git).length === 0 ? 'tree clean' : `${plural(uncommitted(git).length, 'file')} uncommitted`}${git.operation ? `, ${git.operation} in progress` : ''}`
      : project.withoutGit,
    check && `Check${check.current === false ? ', on older code' : ''}: ${describeCheck(check)}`,
    features &&
      (features.items.length === 0
        ? `Features (${features.file}): none listed`
        : `Features (${features.file}): ${describePasses(features.items)}${next ? `. Next is ${next.id}: ${next.title}` : ''}`),
    ...failedFeatures(features?.items ?? []),
    decisions &&
      `Decisions (${decisions.file}): ${decisions.items.length}${decisions.newestFirst[0] ? `. Newest: ${decisions.newestFirst[0].title}` : ''}`,
    progress && `Progress (${progress.file}): ${current.done.length} done`,
    current.goal[0] && `Goal: ${current.goal[0].text}`,
    ...openItemLines(current, 10),
    ...topics.map(({ text, line }) => `  line ${line}: ${text}`),
    ...mergeable.map(
      ({ file }) => `Both sides of the conflict in ${file} only add entries: \`baton keep-both\` resolves it.`,
    ),
    ownNotes.progress &&
      isWorthArchiving(ownNotes.progress) &&
      `${ownNotes.file} is over 20 KB: \`baton archive\` moves its old entries out.`,
    read.length > 0 && `Also read: ${read.join(', ')}.`,
    ...STATE_KINDS.map((kind) => {
      const unused = sources[kind].others.filter((file) => !read.includes(file));
      return (
        unused.length > 0 && `Also found: ${unused.join(', ')}. To use one, set "files.${kind}" in .baton/config.json.`
      );
    }),
    STATE_KINDS.every((kind) => sources[kind].file === undefined) &&
      'No state files were found. Run `baton init` to create them.',
  ];
}
