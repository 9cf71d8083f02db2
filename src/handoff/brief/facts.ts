// The part of the brief that Baton measured itself.
import { describeProblem } from '../../base/errors';
import { maskTokens } from '../../base/secrets';
import { clip, listSome, oneLine, plural, quoted } from '../../base/text';
import { describeViolations } from '../../evidence/guard/guard';
import { describePasses } from '../../evidence/receipts';
import { INTERRUPTED } from '../../evidence/restore';
import { screenChanges } from '../../git/screen-changes';
import { filesChanged, isHandoff, shortId } from '../../git/history';
import type { Repository } from '../../git/repository';
import type { TreeStatus } from '../../git/status';
import { withoutStateFiles } from '../../notes/state-files';
import { committedSinceHandoff } from '../changes';
import type { Status } from '../status';
import { checkFact, featureFacts } from './failures';
import { sessionFacts } from './session';

const FILES_NAMED = 10;
const DRIFT_SHOWN = 4;

/** The most urgent first. */
export async function measuredFacts(status: Status): Promise<string[]> {
  const { git, project, features, problems, drift, guard, interrupted } = status;
  const facts = [
    ...drift
      .slice(0, DRIFT_SHOWN)
      .map(
        ({ file, line, kind, message, remedy }) =>
          `Drift (${clip(file, 60)}${kind === 'stale-notes' ? '' : `:${line}`}): ${clip(message, 200)} ${clip(remedy, 100)}`,
      ),
    drift.length > DRIFT_SHOWN && `\`baton status\` lists ${drift.length - DRIFT_SHOWN} more cases of drift.`,
    guard && describeViolations(guard),
    interrupted && INTERRUPTED,
    ...problems
      .slice(0, 3)
      .map(
        (problem) =>
          `${problem.severity === 'error' ? 'Unreadable' : 'Warning'}: ${clip(describeProblem(problem), 240)}`,
      ),
    git?.operation && `A ${git.operation} is in progress.`,
    await checkFact(status),
    ...sessionFacts(status),
    git && project.repo ? await treeFact(project.repo, git) : `No git facts. ${clip(project.withoutGit, 200)}`,
    ...(await changeFacts(status)),
    git?.head &&
      `Last commits: ${git.commits
        .slice(0, 3)
        .map(({ id, subject }) => `${shortId(id)} ${quoted(subject, 90)}`)
        .join(', ')}.`,
    features?.items.length && `Features: ${describePasses(features.items)}.`,
    ...(await featureFacts(status)),
  ];
  return facts.filter((fact) => typeof fact === 'string').map((fact) => oneLine(maskTokens(fact)));
}

async function treeFact(repo: Repository, git: TreeStatus): Promise<string> {
  const { changes, skipped } = await screenChanges(repo, { ...git, inSubmodules: [] });
  const work =
    [
      changes.length > 0 && `Uncommitted (${changes.length}): ${names(changes.map(({ path }) => path))}.`,
      git.inSubmodules.length > 0 && `Uncommitted inside submodules: ${names(git.inSubmodules)}.`,
    ]
      .filter(Boolean)
      .join(' ') || (skipped.length > 0 ? 'No uncommitted work.' : 'Tree clean.');
  return skipped.length === 0
    ? work
    : `${work} Kept out of commits on purpose: ${listSome(
        skipped.map(({ path, reason }) => `${clip(path, 60)} (${reason})`),
        3,
      )}.`;
}

async function changeFacts(status: Status): Promise<string[]> {
  const {
    git,
    handoff,
    project: { repo },
  } = status;
  if (!repo || !git?.head) return [];
  const fact = (who: string, files: string[]): string[] => {
    const code = withoutStateFiles(status, files);
    return code.length > 0 ? [`${who} changed ${names(code)}.`] : [];
  };
  const lead = status.recovery?.last ? 'The work up to the last handoff' : 'The last session, up to its handoff,';
  if (
    handoff?.data.commit === null &&
    handoff.data.files.length > 0 &&
    Date.parse(handoff.time) >= Date.parse(git.commits.find(isHandoff)?.time ?? '0')
  ) {
    return fact(lead, handoff.data.files);
  }
  const age = git.commits.findIndex(isHandoff);
  const last = git.commits[age];
  if (!last) return fact('The last commit', await filesChanged(repo, git.head));
  // The journal also knows the session's own commits. A fresh clone has only the handoff's.
  const handedOff = handoff?.data.commit === last.id ? handoff.data.files : await filesChanged(repo, last.id);
  return [
    ...fact(lead, handedOff),
    ...fact(`${plural(age, 'commit')} since the handoff`, await committedSinceHandoff(status)),
  ];
}

function names(files: readonly string[]): string {
  let shown = FILES_NAMED;
  const short = files.map((file, index) => (index < FILES_NAMED ? clip(file, 100) : file));
  while (shown > 3 && Buffer.byteLength(listSome(short, shown)) > 420) shown--;
  return listSome(short, shown);
}
