// Drift: notes that contradict the repository, or that are several commits behind the code.
import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { msg, plural, type Text } from '../../base/message';
import { isWithin, parentsOf, realName } from '../../base/paths';
import {
  commitsWithFiles,
  HISTORY_DEPTH,
  isAncestor,
  isHandoff,
  isShallow,
  recentlyDeleted,
  resolveCommit,
  type Commit,
} from '../../git/history';
import type { Project } from '../../git/project';
import { fromProject, scope, toProject, type Repository } from '../../git/repository';
import { listSnapshots } from '../../git/snapshot';
import { isIgnored, type TreeStatus } from '../../git/status';
import { diffTrees, readBlob } from '../../git/trees';
import { readRecord, recordRef } from '../../git/version-record';
import type { HandoffRecord } from '../../journal/events';
import type { CheckRecord } from '../../journal/evidence-records';
import { countPassing, nextFeature } from '../../notes/features/feature';
import type { Progress } from '../../notes/progress/read';
import { stateFileNames, type StateFiles } from '../../notes/state-files';
import { describeCheck, isHealthy, testsRun } from '../check-result';
import { claimsOf, correctionsOf, type NotesClaim, type NotesClaims } from './claims';

export interface Drift {
  kind: 'stale-notes' | 'missing-commit' | 'foreign-commit' | 'missing-path' | 'test-claim' | 'all-done';
  message: Text;
  remedy: Text;
  file: string;
  line: number;
  /** The outdated words in the notes. For stale notes, the number of commits. */
  subject: string;
}

type Finding = Omit<Drift, 'file'>;
type Evidence = DriftInput & { check: (CheckRecord & { current: boolean | null }) | undefined };

/** Skips the outdated claims that the last handoff has already recorded in the notes. */
export async function findDrift(evidence: Evidence, lag: NotesLag | undefined): Promise<Drift[]> {
  const progress = latestNotes(evidence);
  if (!progress) return [];
  const next = evidence.current.next.filter(({ file }) => file === progress.file);
  const outdated = await outdatedClaims(evidence, { ...progress, next });
  const corrections = correctionsOf(progress);
  const uncorrected = outdated.filter(({ subject }) => !corrections.includes(`\`${subject}\``));
  return lag ? [staleNotes(progress.file, lag), ...uncorrected] : uncorrected;
}

function staleNotes(file: string, { count, isMore }: NotesLag): Drift {
  const subject = isMore ? `${count}+` : String(count);
  const commits = isMore ? msg`${subject} commits` : plural(count, 'commit');
  return {
    kind: 'stale-notes',
    message: msg`The notes are ${commits} behind the code.`,
    remedy: msg`Read those commits, then update the notes or hand off.`,
    file,
    line: 1,
    subject,
  };
}

export async function outdatedClaims(evidence: Evidence, progress: Progress): Promise<Drift[]> {
  const claims = claimsOf(progress);
  const { repo } = evidence.project;
  const inGit = repo && evidence.git?.head ? [commitDrift(repo, claims), pathDrift(evidence, repo, claims)] : [];
  return [...allDoneDrift(evidence, claims), ...testDrift(evidence, claims), ...(await Promise.all(inGit)).flat()].map(
    (finding) => ({ ...finding, file: progress.file }),
  );
}

function finding(kind: Drift['kind'], { text, line }: NotesClaim, message: Text, remedy: Text): Finding {
  return { kind, message, remedy, line, subject: text.replaceAll('`', '') };
}

async function commitDrift(repo: Repository, { commits }: NotesClaims): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const claim of commits) {
    const id = await resolveCommit(repo, claim.text);
    if (id === undefined) {
      // A shallow clone lacks most commits, and a long number is more often a date or a count.
      if (isShallow(repo) || /^\d{8,}$/.test(claim.text)) continue;
      const message = msg`The notes name commit ${claim.text}, which this repository does not have.`;
      findings.push(finding('missing-commit', claim, message, msg`Fetch it, or correct the line.`));
    } else if (!(await isAncestor(repo, id, 'HEAD'))) {
      const message = msg`The notes name commit ${claim.text}, which is not on this branch.`;
      const remedy = msg`Check that you are on the right branch, or correct the line.`;
      findings.push(finding('foreign-commit', claim, message, remedy));
    }
  }
  return findings;
}

/** Reports only deleted paths, because a step may name a file that it will create. */
async function pathDrift({ project, git }: Evidence, repo: Repository, { paths }: NotesClaims): Promise<Finding[]> {
  const absent = paths
    .map((claim) => ({ claim, name: path.posix.normalize(claim.text).replace(/\/$/, '') }))
    .filter(({ name }) => !/^(?:\.\.|\/)/.test(name) && !existsSync(path.join(project.root, name)));
  if (absent.length === 0) return [];
  const names = new Set(absent.map(({ name }) => name));
  const uncommitted = (git?.changes ?? []).filter(
    ({ kind, path: name }) => kind === 'deleted' && isWithin(name, names),
  );
  const deleted = [...uncommitted.map((change) => change.path), ...(await recentlyDeleted(repo, [...names]))];
  const gone = new Set(deleted.flatMap((name) => [name, ...parentsOf(name)]));
  return absent
    .filter(({ name }) => gone.has(name))
    .map(({ claim }) => {
      const message = msg`A next step names ${claim.text}, which the repository no longer has.`;
      return finding('missing-path', claim, message, msg`Correct the step, or drop it.`);
    });
}

/** A check of older code contradicts nothing. */
function testDrift({ check }: Evidence, { tests }: NotesClaims): Finding[] {
  if (!check || check.outcome === 'not-run' || check.current === false) return [];
  const failing = check.tests?.failed ?? 0;
  const contradicts = (claimed: number): boolean =>
    claimed === 0
      ? check.outcome === 'failed'
      : testsRun(check) > 0 && (failing > 0 || isHealthy(check)) && claimed !== failing;
  // Notes often give several results, such as before and after a fix, so one correct count of failures is enough.
  const wrong = tests.some((claim) => claim.failing > 0 && !contradicts(claim.failing))
    ? undefined
    : tests.find((claim) => contradicts(claim.failing));
  if (!wrong) return [];
  const message = msg`The notes say “${wrong.text}”, but the last check ${describeCheck(check, 1)}`;
  return [finding('test-claim', wrong, message, msg`Trust the check, and correct the line.`)];
}

function allDoneDrift({ features }: Evidence, { allDone: [claim] }: NotesClaims): Finding[] {
  const items = features?.items ?? [];
  const next = nextFeature(items);
  if (!claim || !next) return [];
  const failing = items.length - countPassing(items);
  const message =
    failing === 1
      ? msg`The notes say “${claim.text}”, but 1 feature does not pass.`
      : msg`The notes say “${claim.text}”, but ${failing} features do not pass.`;
  return [finding('all-done', claim, message, msg`Continue with feature ${next.id}, and correct the line.`)];
}

export interface DriftInput extends StateFiles {
  project: Project;
  git: (TreeStatus & { commits: Commit[] }) | undefined;
}

const DOCUMENT =
  /\.(?:md|mdx|markdown|rst|adoc)$|^(?:docs?|\.baton|memory-bank)\/|(?:^|\/)(?:licen[cs]e|notice|authors|changelog|readme)(?:\.txt)?$/i;
const BUILD_TEXT = /(?:requirements|constraints|CMakeLists)[^/]*\.txt$/;

export interface NotesLag {
  count: number;
  /** The count stopped at `DEPTH` commits. */
  isMore: boolean;
}

/** The notes file that was written last. */
function latestNotes({ progress, otherNotes }: StateFiles): Progress | undefined {
  return progress && otherNotes.reduce((live, other) => (other.lastOrder > live.lastOrder ? other : live), progress);
}

/** Undefined if the notes are not behind. */
export async function commitsBehind(input: DriftInput, last: HandoffRecord | undefined): Promise<NotesLag | undefined> {
  const { project, git } = input;
  const progress = latestNotes(input);
  const { repo, root } = project;
  if (!repo || !git?.head || !progress) return undefined;
  const { file } = progress;
  const notes = await realName(root, file);
  const stateFiles = new Set(stateFileNames(input));
  const isCode = (name: string): boolean =>
    !DOCUMENT.test(name) &&
    !isWithin(name, stateFiles) &&
    (!name.endsWith('.txt') || name.includes('/') || BUILD_TEXT.test(name));
  const handoff = git.commits.find(isHandoff);
  if (handoff?.id === git.head) return undefined;

  const isUncommitted = git.changes.some((change) => change.path === notes) || (await isIgnored(repo, notes));
  const since = isUncommitted ? await sinceWritten(repo, root, notes) : [];
  const range = [git.head, ...since, ...(handoff ? [`^${handoff.id}`] : [])];
  const recent = await commitsWithFiles(repo, range);
  if (recent[0]?.id === git.head && recent[0].files.includes(notes)) return undefined;
  const updates = recent.filter(({ files }) => files.includes(notes)).map(({ id }) => `^${id}`);
  const later = updates.length > 0 ? await commitsWithFiles(repo, [...range, ...updates]) : recent;
  const unseen = later.length > 0 ? await changedSinceHandoff(repo, git.head, last) : undefined;
  const count = later.filter(({ files }) => files.some((name) => isCode(name) && (unseen?.has(name) ?? true))).length;
  return count > 0 ? { count, isMore: later.length === HISTORY_DEPTH } : undefined;
}

/** Arguments that limit `git log` to commits made after uncommitted notes were written. Git's times are in seconds. */
async function sinceWritten(repo: Repository, root: string, notes: string): Promise<string[]> {
  const [file, name] = [path.join(root, notes), fromProject(repo, notes)];
  const [version] = await readRecord(repo, ['--max-count=1', recordRef(repo, 'latest')], [name]);
  const { mtimeMs } = await stat(file);
  // A file that was only touched keeps its recorded version's date, which is that of the version's newest file.
  const isRecorded =
    version &&
    Date.parse(version.time) <= mtimeMs &&
    (await readBlob(repo, `${version.id}:${name}`))?.equals(await readFile(file));
  if (!isRecorded) return [`--max-age=${Math.ceil(mtimeMs / 1000)}`];
  const { Head: head } = version.trailers;
  return [`--max-age=${Date.parse(version.time) / 1000}`, ...(head ? ['--ignore-missing', `^${head}`] : [])];
}

/** After a handoff without a commit, the user commits work that the notes already describe, which is not drift. */
async function changedSinceHandoff(
  repo: Repository,
  head: string,
  last: HandoffRecord | undefined,
): Promise<Set<string> | undefined> {
  const snapshot = last?.commit === null && (await listSnapshots(repo)).find(({ id }) => id === last.snapshot);
  if (!snapshot) return undefined;
  return new Set((await diffTrees(repo, snapshot.tree, head, scope(repo))).map(({ name }) => toProject(repo, name)));
}
