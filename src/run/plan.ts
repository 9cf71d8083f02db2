// Validates a request for a run, and turns it into a plan. Nothing is started here.
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { chooseBaseUrl } from '../anthropic/base-url';
import { DEFAULT_MODEL } from '../anthropic/endpoint';
import { BatonError } from '../base/errors';
import { msg, type Text } from '../base/message';
import { batonHome, resolveInside, resolveLinks } from '../base/paths';
import { escapeInvisible, localDay } from '../base/text';
import { hasIdentity } from '../git/commit-obstacle';
import { git } from '../git/exec';
import { requireRepository, requireValidConfig, type Project } from '../git/project';
import { isIgnored } from '../git/status';
import { emptyTree } from '../git/trees';
import type { EngineId, Limits, PlanRecord } from '../journal/run-records';
import { writableFile } from '../notes/write';
import { readStatus, type Status } from '../status/status';
import { hasEnded } from '../work/latest-run';
import { RUN_STATES, termsOf } from './describe';
import { engineOf } from './engines/engines';
import { requireProgram } from './engines/program';
import { projectPrompts } from './prompt';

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

export interface RunProposal {
  id: string;
  plan: PlanRecord;
  /** What the user must know before the run starts. */
  terms: Text[];
}

export async function planRun(project: Project, request: RunRequest): Promise<RunProposal> {
  const { engine, allow = [], limits } = request;
  requireValidOptions(engine, allow, limits);
  const repo = requireRepository(project);
  requireValidConfig(project);
  const status = await readStatus(project);
  const goal = await requireStartable(status, request.goal);
  await requireProgram(engineOf(engine).program);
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
    // In an empty repository the run's branch needs a first commit, which must not be on the user's branch.
    origin:
      status.git?.head ??
      (await git(['commit-tree', '-m', 'Start the project', await emptyTree(repo)], { cwd: repo.top })).trim(),
    config: project.config,
    prompts: await projectPrompts(project),
  };
  return { id, plan, terms: termsOf(plan, status) };
}

export function requireValidOptions(engine: EngineId, allow: readonly string[], limits: Partial<Limits> = {}): void {
  const { name, reportsCost, sandbox } = engineOf(engine);
  if (sandbox !== undefined && allow.length > 0) {
    throw usageError(
      msg`--allow is refused with ${name}, which has no list of allowed commands. It runs any command inside its ${sandbox} sandbox.`,
    );
  }
  if (!reportsCost && limits.costUsd != null) {
    throw usageError(msg`${name} reports no cost, so --max-cost cannot be enforced. Use --max-sessions or --max-time.`);
  }
  const bad = allow.find((pattern) => !/^[^()\p{C}]+$/u.test(pattern) || !/\w/.test(pattern));
  if (bad !== undefined) {
    throw usageError(
      msg`Invalid --allow pattern “${escapeInvisible(bad)}”. Use a command without parentheses, such as "npm test *".`,
    );
  }
}

function usageError(message: Text): BatonError {
  return new BatonError('usage', message);
}

async function planApi(project: Project, request: RunRequest['api']): Promise<PlanRecord['api']> {
  if (!request?.hasKey) throw new BatonError('failed', msg`The API engine needs a key. Set ANTHROPIC_API_KEY.`);
  const baseUrl = await chooseBaseUrl(project, request.baseUrl?.trim());
  if (typeof baseUrl !== 'string') throw usageError(baseUrl.message);
  return { baseUrl, threads: request.threads, approved: [] };
}

/** Throws if a run cannot start here. Returns the run's goal, which is null if only the feature list is needed. */
async function requireStartable(status: Status, given: string | undefined): Promise<string | null> {
  const { project, run, git: tree, features, progress } = status;
  const repo = requireRepository(project);
  if (project.owner !== undefined) throw usageError(msg`This is a run’s own worktree. Start a run from your checkout.`);
  if (project.isPrivate) {
    throw usageError(msg`A run commits its notes with each step, so it cannot start in private mode.`);
  }
  if (run && !hasEnded(run)) {
    throw new BatonError('blocked', msg`A run is ${RUN_STATES[run.state]} here already. Resume it, or stop it first.`);
  }
  const list = writableFile(status, 'features');
  const hasList = (features?.items.length ?? 0) > 0;
  if (hasList && (tree?.changes.some((change) => change.path === list) || (await isIgnored(repo, list)))) {
    throw usageError(msg`A run starts from the last commit, which lacks the current ${list}. Commit it first.`);
  }
  const goal = given?.trim() ?? (hasList ? undefined : progress?.goal.map(({ text }) => text).join(' '));
  if (!goal && (!hasList || given !== undefined)) {
    throw usageError(msg`A run needs a feature list or something to make one from. Give --goal or --spec.`);
  }
  if (!(await hasIdentity(repo))) {
    throw new BatonError(
      'failed',
      msg`git does not know who you are, so a run could not commit. Set user.name and user.email with \`git config\`.`,
    );
  }
  for (const name of project.config.copyIgnored) {
    await resolveInside(project.root, project.root, name);
    if (!(await isIgnored(repo, name))) {
      throw usageError(msg`"copyIgnored" names ${name}, which git does not ignore, so the run could commit it.`);
    }
  }
  return goal ?? null;
}
