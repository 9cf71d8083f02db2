// The part of the brief that Baton measured itself.
import { describeProblem } from '../base/errors';
import { english, listSome, plural, sentences } from '../base/message';
import { maskTokens } from '../base/secrets';
import { clip, oneLine, quoted } from '../base/text';
import type { Drift } from '../evidence/drift/drift';
import { describeViolations } from '../evidence/guard/guard';
import { describePasses } from '../evidence/receipts';
import { RESTORE_INTERRUPTED } from '../evidence/restore';
import { filesChanged, shortId } from '../git/history';
import type { Repository } from '../git/repository';
import { screenChanges } from '../git/screen';
import { committedSinceHandoff } from '../handoff/changes';
import { withoutStateFiles } from '../notes/state-files';
import { handsOff } from '../notes/task/current';
import { DEFAULT_TASK } from '../notes/task/files';
import { assignmentLines } from '../sessions/holds';
import type { Status } from '../status/status';
import { checkFact, featureFacts } from './failures';
import { sessionFacts } from './session';

const FILES_NAMED = 10;
const DRIFT_SHOWN = 4;

/** The most urgent first. */
export async function measuredFacts(status: Status): Promise<string[]> {
  const { git, project, features, problems, drift, guard, interrupted } = status;
  const commits = git?.commits.slice(0, 3).map(({ id, subject }) => `${shortId(id)} ${quoted(subject, 90)}`) ?? [];
  const facts = [
    ...drift.slice(0, DRIFT_SHOWN).map(driftFact),
    drift.length > DRIFT_SHOWN && `\`baton status\` lists ${drift.length - DRIFT_SHOWN} more cases of drift.`,
    guard && describeViolations(guard),
    interrupted && RESTORE_INTERRUPTED,
    ...problems.slice(0, 3).map((problem) => {
      const label = problem.severity === 'error' ? 'Unreadable' : 'Warning';
      return `${label}: ${clip(english(describeProblem(problem)), 240)}`;
    }),
    git?.operation && `A ${git.operation} is in progress.`,
    await checkFact(status),
    ...sessionFacts(status),
    ...assignmentLines(status.assignment),
    otherTasksFact(status),
    git && project.repo ? await treeFact(project.repo, git) : `No git facts. ${clip(english(project.withoutGit), 200)}`,
    ...(await changeFacts(status)),
    git?.head && `Last commits: ${commits.join(', ')}.`,
    features?.items.length && `Features: ${english(describePasses(features.items))}.`,
    ...(await featureFacts(status)),
  ];
  return facts.flatMap((fact) => (fact ? oneLine(maskTokens(english(fact))) : []));
}

function driftFact({ file, line, kind, message, remedy }: Drift): string {
  const place = `${clip(file, 60)}${kind === 'stale-notes' ? '' : `:${line}`}`;
  return `Drift (${place}): ${clip(english(message), 200)} ${clip(english(remedy), 100)}`;
}

function otherTasksFact({ task, tasks }: Status): string | false {
  const others = [...(task ? [DEFAULT_TASK] : []), ...tasks.filter((other) => other !== task).map(({ name }) => name)];
  return (
    others.length > 0 && `Other tasks: ${names(others)}. If the user asks for one, run \`baton task switch NAME\`.`
  );
}

async function treeFact(repo: Repository, git: NonNullable<Status['git']>): Promise<string> {
  const { changes, skipped } = await screenChanges(repo, { ...git, inSubmodules: [] });
  const outside = (await screenChanges(repo, { ...git, changes: git.outside, inSubmodules: [] })).changes;
  const work = sentences(
    changes.length > 0 && `Uncommitted (${changes.length}): ${names(changes.map(({ path }) => path))}.`,
    git.inSubmodules.length > 0 && `Uncommitted inside submodules: ${names(git.inSubmodules)}.`,
    outside.length > 0 &&
      `Uncommitted outside this folder (${outside.length}): ${names(outside.map(({ path }) => path))}.`,
  );
  if (skipped.length === 0) return english(work || 'Tree clean.');
  const keptOut = skipped.map(({ path, reason }) => `${clip(path, 60)} (${english(reason)})`);
  return `${english(work || 'No uncommitted work.')} Kept out of commits on purpose: ${english(listSome(keptOut, 3))}.`;
}

async function changeFacts(status: Status): Promise<string[]> {
  const { git, handoff } = status;
  const { repo } = status.project;
  if (!repo || !git?.head) return [];
  const fact = (who: string, files: string[]): string[] => {
    const code = withoutStateFiles(status, files);
    return code.length > 0 ? [`${who} changed ${names(code)}.`] : [];
  };
  const lead = status.recovery?.last ? 'The work up to the last handoff' : 'The last session, up to its handoff,';
  if (
    handoff?.data.commit === null &&
    handoff.data.files.length > 0 &&
    Date.parse(handoff.time) >= Date.parse(git.commits.find(handsOff(status.task))?.time ?? '0')
  ) {
    return fact(lead, handoff.data.files);
  }
  const age = git.commits.findIndex(handsOff(status.task));
  const last = git.commits[age];
  if (!last) return fact('The last commit', await filesChanged(repo, git.head));
  // The journal also lists the files of the session's own commits. A fresh clone knows only the handoff's commit.
  const handedOff = handoff?.data.commit === last.id ? handoff.data.files : await filesChanged(repo, last.id);
  return [
    ...fact(lead, handedOff),
    ...fact(`${english(plural(age, 'commit'))} since the handoff`, await committedSinceHandoff(status)),
  ];
}

function names(files: readonly string[]): string {
  let shown = FILES_NAMED;
  const short = files.map((file, index) => (index < FILES_NAMED ? clip(file, 100) : file));
  while (shown > 3 && Buffer.byteLength(english(listSome(short, shown))) > 420) shown--;
  return english(listSome(short, shown));
}
