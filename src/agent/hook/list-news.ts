// What has happened to the feature list since a session last looked.
import { describeProblem } from '../../base/errors';
import { shellQuote } from '../../base/shell';
import { atMost, clip, fill, oneLine } from '../../base/text';
import { keepGuarding } from '../../evidence/guard/arrival';
import { readGuard } from '../../evidence/guard/guard';
import { passingInBaseline } from '../../evidence/guard/old-passes';
import { isVerified, judgeFeatures, type JudgedFeature } from '../../evidence/receipts';
import { currentBranch } from '../../git/history';
import type { Project } from '../../git/project';
import { storeOf } from '../../git/store';
import type { Journal } from '../../journal/journal';
import { defaultName } from '../../notes/candidates';
import type { StateFiles } from '../../notes/state-files';
import { posixWord } from '../baton-command';
import claimed from '../prompts/claimed.md';
import damaged from '../prompts/damaged.md';
import lostEntries from '../prompts/lost.md';
import unreadable from '../prompts/unreadable.md';
import { isSameLine, lostSince, storeVersion } from './last-version';
import type { Seen } from './memo';

const LISTED = 8;

/** Without `before`, all that differs from the guard's baseline is news. `baton` is shell text that runs Baton. */
export async function listNews(
  project: Project,
  state: StateFiles,
  journal: Journal | undefined,
  before: Seen | undefined,
  baton: string,
): Promise<{ seen: Seen; messages: string[] }> {
  await keepGuarding(project, true);
  const guard = await readGuard(project, state);
  const { file: inUse = '', owner } = state.sources.features;
  const file = guard?.file ?? inUse;
  const damage = guard?.damage ?? state.problems.find((found) => found.file === file && found.severity === 'error');
  const broken = damage ? [describeProblem(damage)] : (guard?.violations.map(({ message }) => message) ?? []);
  const checkout = {
    worktree: project.worktree,
    branch: (project.repo && (await currentBranch(project.repo))) ?? null,
  };
  const features = owner ? [] : judgeFeatures(state.features?.items ?? [], journal, null, checkout);
  const claims = features.filter((feature) => feature.marked && !isVerified(feature));

  const [knownBroken, knownClaims] = [new Set(before?.violations), new Set(before?.claims)];
  const newlyBroken = broken.filter((message) => !knownBroken.has(message));
  const { repo } = project;
  const last = before?.version;
  const name = file || defaultName('features');
  // A list that cannot be read says nothing about its entries, so the last version that could stays.
  const version = repo && !owner && !damage ? await storeVersion(project, repo, name) : last;
  const follows = repo && last && version && (await isSameLine(repo, last, version));
  const lost = follows ? await lostSince(project, repo, name, last, version, features) : [];
  const unguarded = lost.filter(({ title }) => !guard?.violations.some((known) => known.title === title));

  // These passes came with a commit, as when a branch is checked out.
  const committed = follows ? new Set() : passingInBaseline(guard, features);
  const canTell = before !== undefined || guard?.baseline !== undefined;
  const newlyClaimed = claims.filter((claim) => canTell && !knownClaims.has(claim.key) && !committed.has(claim));
  const say = (template: string, lines: string[]): string[] =>
    lines.length > 0
      ? [
          fill(template, {
            file: oneLine(file || defaultName('features')),
            blob: last?.blob ?? '',
            store: repo ? posixWord(storeOf(repo)) : '',
            baton,
            lines: bullets(lines),
          }),
        ]
      : [];
  return {
    // While entries are missing, so are their claims, which must not be news again once they are back.
    seen: {
      version,
      // Nor is damage news when the branch that has it is checked out again.
      violations: repo && last && !follows ? [...new Set([...knownBroken, ...broken])] : broken,
      claims: [...new Set([...(broken.length + lost.length > 0 ? knownClaims : []), ...claims.map(({ key }) => key)])],
    },
    messages: [
      ...say(damage ? unreadable : damaged, newlyBroken),
      ...say(
        lostEntries,
        unguarded.map(({ message }) => message),
      ),
      ...say(
        claimed,
        newlyClaimed.map((feature) => howToVerify(feature, baton)),
      ),
    ],
  };
}

function howToVerify({ id, title, command }: JudgedFeature, baton: string): string {
  const call = `${baton} verify ${shellQuote(clip(id, 60))}${command === null ? ' -- COMMAND' : ''}`;
  return `“${clip(title, 100)}”: \`${call}\``;
}

function bullets(lines: readonly string[]): string {
  return atMost(
    lines.map((line) => clip(oneLine(line), 400)),
    LISTED,
    '- ',
  ).join('\n');
}
