// Reports the changes to the feature list since a session's last hook.
import { describeProblem } from '../../base/errors';
import { atMost, english } from '../../base/message';
import { realName } from '../../base/paths';
import { posixWord, shellQuote } from '../../base/shell';
import { clip, fillTemplate, oneLine } from '../../base/text';
import { compareLists, type Violation } from '../../evidence/guard/compare';
import { passingInBaseline, readGuard } from '../../evidence/guard/guard';
import { keepGuarding } from '../../evidence/guard/start';
import { storedVersion } from '../../evidence/guard/version';
import { isVerified, judgeFeatures, type JudgedFeature } from '../../evidence/receipts';
import { tryGit } from '../../git/exec';
import { isAncestor } from '../../git/history';
import type { Project } from '../../git/project';
import { currentBranch, headCommit } from '../../git/refs';
import type { Repository } from '../../git/repository';
import { createStore, inStoreOnly, storeOf } from '../../git/store';
import type { Journal } from '../../journal/journal';
import type { Feature } from '../../notes/features/feature';
import { defaultName } from '../../notes/file-names';
import type { StateFiles } from '../../notes/state-files';
import claimed from '../prompts/claimed.md';
import damaged from '../prompts/damaged.md';
import lostEntries from '../prompts/lost.md';
import unreadable from '../prompts/unreadable.md';
import type { FeatureListState, LastVersion } from './cache';

const LISTED = 8;

/** Without `before`, every difference from the guard's baseline is reported. `baton` is the command that runs Baton. */
export async function readFeatureListChanges(
  project: Project,
  state: StateFiles,
  journal: Journal | undefined,
  before: FeatureListState | undefined,
  baton: string,
): Promise<{ seen: FeatureListState; messages: string[] }> {
  await keepGuarding(project, true);
  const guard = await readGuard(project, state);
  const { file: inUse = '', owner } = state.sources.features;
  const file = guard?.file ?? inUse;
  const damage = guard?.damage ?? state.problems.find((found) => found.file === file && found.severity === 'error');
  const problems = damage ? [describeProblem(damage)] : (guard?.violations.map(({ message }) => message) ?? []);
  const broken = problems.map(english);
  const branch = (project.repo && (await currentBranch(project.repo))) ?? null;
  const checkout = { worktree: project.worktree, branch };
  const features = owner ? [] : judgeFeatures(state.features?.items ?? [], journal, null, checkout);
  const claims = features.filter((feature) => feature.marked && !isVerified(feature));

  const [knownBroken, knownClaims] = [new Set(before?.violations), new Set(before?.claims)];
  const newlyBroken = broken.filter((message) => !knownBroken.has(message));
  const { repo } = project;
  const last = before?.version;
  const name = file || defaultName('features');
  // An unreadable list says nothing about its entries, so the last readable version is kept.
  const version = repo && !owner && !damage ? await storeVersion(project, repo, name) : last;
  const follows = repo && last && version && (await isSameHistory(repo, last, version));
  const lost = follows ? await lostSince(project, repo, name, last, version, features) : [];
  const unguarded = lost
    .filter(({ title }) => !guard?.violations.some((known) => known.title === title))
    .map(({ message }) => english(message));

  // These passes came with a commit, as when a branch is checked out.
  const committed = follows ? new Set() : passingInBaseline(guard, features);
  const hasBaseline = before !== undefined || guard?.baseline !== undefined;
  const newlyClaimed = claims.filter((claim) => hasBaseline && !knownClaims.has(claim.key) && !committed.has(claim));
  const instructions = newlyClaimed.map((feature) => howToVerify(feature, baton));
  const fields = { file: oneLine(name), blob: last?.blob ?? '', store: repo ? posixWord(storeOf(repo)) : '', baton };
  const notice = (template: string, lines: string[]): string[] =>
    lines.length > 0 ? [fillTemplate(template, { ...fields, lines: bullets(lines) })] : [];
  return {
    seen: {
      version,
      // Earlier damage is remembered, so that it is not reported again when its branch is checked out again.
      violations: repo && last && !follows ? [...new Set([...knownBroken, ...broken])] : broken,
      // The claims of missing entries are remembered, so that they are not reported again after a repair.
      claims: [...new Set([...(broken.length + lost.length > 0 ? knownClaims : []), ...claims.map(({ key }) => key)])],
    },
    messages: [
      ...notice(damage ? unreadable : damaged, newlyBroken),
      ...notice(lostEntries, unguarded),
      ...notice(claimed, instructions),
    ],
  };
}

function howToVerify({ id, title, command }: JudgedFeature, baton: string): string {
  const call = `${baton} verify ${shellQuote(clip(id, 60))}${command === null ? ' -- COMMAND' : ''}`;
  return `“${clip(title, 100)}”: \`${call}\``;
}

function bullets(lines: readonly string[]): string {
  const clipped = lines.map((line) => clip(oneLine(line), 400));
  return atMost(clipped, LISTED, '- ').map(english).join('\n');
}

/** The guard protects only committed entries, so a copy of the list is needed to detect the loss of any other. */
async function storeVersion({ root }: Project, repo: Repository, file: string): Promise<LastVersion> {
  await createStore(repo);
  const [blob, head, branch] = await Promise.all([
    tryGit(['hash-object', '-w', '--no-filters', '--', await realName(root, file)], {
      ...inStoreOnly(repo),
      cwd: root,
    }),
    headCommit(repo),
    currentBranch(repo),
  ]);
  return { blob, head, branch };
}

/** False if another branch or an unrelated commit has been checked out, which has its own list. */
async function isSameHistory(repo: Repository, last: LastVersion, now: LastVersion): Promise<boolean> {
  if (last.branch !== now.branch) return false;
  return last.head === now.head || last.head === undefined || (await isAncestor(repo, last.head, now.head ?? 'HEAD'));
}

/** An entry that is not committed yet is a draft, which may still be reworded. */
async function lostSince(
  project: Project,
  repo: Repository,
  file: string,
  last: LastVersion,
  now: LastVersion,
  items: readonly Feature[],
): Promise<Violation[]> {
  if (last.blob === undefined || last.blob === now.blob) return [];
  const before = (await storedVersion(project, repo, file, last.blob))?.items ?? [];
  return compareLists(before, items).filter(({ kind }) => kind === 'deleted' || last.head !== now.head);
}
