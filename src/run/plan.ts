// Turns a request for a run into its plan, or refuses it. Nothing runs here.
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { BatonError } from '../base/errors';
import { batonHome, resolveInside, resolveLinks } from '../base/paths';
import { localDay, visibly } from '../base/text';
import { chooseBaseUrl, DEFAULT_MODEL } from '../claude/endpoint';
import { hasIdentity } from '../git/commit-obstacle';
import { requireRepository, requireValidConfig, type Project } from '../git/project';
import { git } from '../git/run';
import { isIgnored } from '../git/status';
import { emptyTree } from '../git/trees';
import { readStatus, type Status } from '../handoff/status';
import type { EngineId, Limits, PlanRecord } from '../journal/run-records';
import { writableFile } from '../notes/write';
import { hasEnded } from '../work/run';
import { ENGINES } from './engines/engines';
import { requireProgram } from './engines/program';
import { ownPrompts } from './prompt';
import { termsOf } from './terms';

export const DEFAULT_LIMITS: Limits = { sessions: 100, timeMs: 8 * 3_600_000, costUsd: null, silenceMs: 20 * 60_000 };

export interface RunRequest {
  engine: EngineId;
  /** For the API engine, from the user's own settings. */
  api?: { hasKey: boolean; baseUrl?: string; threads: boolean };
  /** The goal, or the text of a spec. */
  goal?: string;
  model?: string;
  allow?: string[];
  review?: boolean;
  cleanupEvery?: number;
  limits?: Partial<Limits>;
}

export interface Proposal {
  id: string;
  plan: PlanRecord;
  /** What the user must know before it starts. */
  terms: string[];
}

export async function planRun(project: Project, request: RunRequest): Promise<Proposal> {
  const { engine, allow = [], limits } = request;
  requireFitting(engine, allow, limits);
  const repo = requireRepository(project);
  requireValidConfig(project);
  const status = await readStatus(project);
  const goal = await requireStartable(status, request.goal);
  await requireProgram(ENGINES[engine].program);
  const api = engine === 'api' ? await planApi(project, request.api) : undefined;

  const id = `${localDay(new Date()).replaceAll('-', '')}-${randomBytes(3).toString('hex')}`;
  const worktree = await resolveLinks(path.resolve(batonHome(), 'runs', id, path.basename(repo.top)));
  const plan: PlanRecord = {
    engine,
    api,
    model: request.model?.trim() || (api ? DEFAULT_MODEL : null),
    goal,
    allow,
    review: request.review ?? false,
    cleanupEvery: request.cleanupEvery ?? null,
    limits: { ...DEFAULT_LIMITS, ...limits },
    branch: `baton/run-${id}`,
    worktree,
    root: path.resolve(worktree, repo.prefix),
    // A branch needs a commit, and the user's own branch must not get one.
    origin:
      status.git?.head ??
      (await git(['commit-tree', '-m', 'Start the project', await emptyTree(repo)], { cwd: repo.top })).trim(),
    config: project.config,
    prompts: await ownPrompts(project),
  };
  return { id, plan, terms: termsOf(plan, status) };
}

export function requireFitting(engine: EngineId, allow: readonly string[], limits: Partial<Limits> = {}): void {
  if (engine === 'codex' && allow.length > 0) {
    throw new BatonError(
      'usage',
      '--allow is refused with Codex, which has no list of allowed commands. It runs any command inside its workspace-write sandbox.',
    );
  }
  if (!ENGINES[engine].reportsCost && limits.costUsd != null) {
    throw new BatonError(
      'usage',
      `${ENGINES[engine].name} reports no cost, so --max-cost could not be kept. Use --max-sessions or --max-time.`,
    );
  }
  const bad = allow.find((pattern) => !/^[^()\p{C}]+$/u.test(pattern) || !/\w/.test(pattern));
  if (bad !== undefined) {
    throw new BatonError(
      'usage',
      `“${visibly(bad)}” is no pattern for --allow. Name a command, without parentheses, as in "npm test *".`,
    );
  }
}

async function planApi(project: Project, request: RunRequest['api']): Promise<PlanRecord['api']> {
  if (!request?.hasKey) throw new BatonError('failed', 'The API engine needs a key. Set ANTHROPIC_API_KEY.');
  const baseUrl = await chooseBaseUrl(project, request.baseUrl?.trim());
  if (typeof baseUrl !== 'string') throw new BatonError('usage', baseUrl.message);
  return { baseUrl, threads: request.threads, approved: [] };
}

/** Returns the goal. */
async function requireStartable(status: Status, given: string | undefined): Promise<string | null> {
  const { project, run, git: tree, features, progress } = status;
  const repo = requireRepository(project);
  if (project.owner !== undefined) {
    throw new BatonError('usage', 'This is a run’s own worktree. Start a run from your checkout.');
  }
  if (project.isPrivate) {
    throw new BatonError('usage', 'A run commits its notes with each step, so it cannot start in private mode.');
  }
  if (run && !hasEnded(run)) {
    throw new BatonError(
      'blocked',
      `A run is ${run.state.replaceAll('-', ' ')} here already. Resume it, or stop it first.`,
    );
  }
  const list = writableFile(status, 'features');
  const hasList = (features?.items.length ?? 0) > 0;
  if (hasList && (tree?.changes.some((change) => change.path === list) || (await isIgnored(repo, list)))) {
    throw new BatonError(
      'usage',
      `A run starts from the last commit, which lacks ${list} as it is now. Commit it first.`,
    );
  }
  const goal = given?.trim() ?? (hasList ? undefined : progress?.goal.map(({ text }) => text).join(' '));
  if (!goal && (!hasList || given !== undefined)) {
    throw new BatonError('usage', 'A run needs a feature list or something to make one from. Give --goal or --spec.');
  }
  if (!(await hasIdentity(repo))) {
    throw new BatonError(
      'failed',
      'git does not know who you are, so a run could not commit. Set user.name and user.email with `git config`.',
    );
  }
  for (const name of project.config.copyIgnored) {
    await resolveInside(project.root, project.root, name);
    if (!(await isIgnored(repo, name))) {
      throw new BatonError(
        'usage',
        `"copyIgnored" names ${name}, which git does not ignore, so the run could commit it.`,
      );
    }
  }
  return goal ?? null;
}
