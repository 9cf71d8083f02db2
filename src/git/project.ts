// A project: one folder, its config, and the repository that holds it, if any.
import { existsSync } from 'node:fs';
import { access, constants, mkdir, realpath } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { CONFIG_FILE, DEFAULT_CONFIG, LOCAL_CONFIG_FILE, readConfig, type Config } from '../base/config';
import { BatonError, collectProblem, describeProblem, isReadOnly, type Problem } from '../base/errors';
import { withEitherLock, withLock } from '../base/lock';
import { realName } from '../base/paths';
import type { Place } from '../base/text-file';
import { adoptRecords } from './adopt';
import { canExclude } from './exclude';
import { dataPlace, readLayout, type DataPlace } from './layout';
import { removeLeftovers } from './leftovers';
import { migrateSnapshots } from './migrate-snapshots';
import { finishInterruptedCommit } from './pending-commit';
import { hideFile, isPrivate } from './private-mode';
import { findRepository, shortHash, type Repository } from './repository';
import { restoreCleanedFiles, updateSpareCopies } from './spare-copies';

export interface Project extends Place, DataPlace {
  config: Config;
  /** What is wrong with the config. The defaults then stand in for reading, and writers stop. */
  problems: Problem[];
  repo: Repository | undefined;
  /** Why there is no repository, with the remedy. */
  withoutGit: string;
  /** If not, nothing may be run or written. */
  trusted: boolean;
  /** Git sees none of Baton's files, and a handoff makes no commit. */
  isPrivate: boolean;
}

export interface OpenOptions {
  /** Personal settings, which the project's config overrides. */
  defaults?: Partial<Config>;
  /** In a folder that is not trusted not even git runs, since a repository's own config can make it run programs. */
  trusted?: boolean;
}

export async function openProject(folder: string, { defaults, trusted = true }: OpenOptions = {}): Promise<Project> {
  const root = await realpath(folder);
  const { repo, withoutGit } = trusted
    ? await locate(root)
    : { repo: undefined, withoutGit: 'This folder is not trusted, so git does not run.' };
  if (repo) {
    await Promise.all([
      finishInterruptedCommit(repo),
      adoptRecords(root, dataPlace(root, repo)),
      migrateSnapshots(repo),
    ]);
  }
  if (repo && isPrivate(repo)) {
    await restoreCleanedFiles(repo, root);
    await updateSpareCopies(repo, root);
  }
  const place = { root, boundary: repo?.top ?? root };
  const problems: Problem[] = [];
  const config = { ...DEFAULT_CONFIG, ...defaults, ...(await collectProblem(problems, () => readConfig(place))) };
  const layout = trusted ? repo : readLayout(root);
  return {
    ...place,
    config,
    problems,
    repo,
    withoutGit,
    trusted,
    isPrivate: isPrivate(layout),
    // The mode may begin while this project is open.
    beforeWrite: async (name) => {
      if (repo && isPrivate(repo)) await hideFile(repo, await realName(root, name));
    },
    ...dataPlace(root, layout),
  };
}

/** Whether a handoff ends in a commit. */
export function makesCommits({ isPrivate, config }: Project): boolean {
  return !isPrivate && config.commit;
}

/** In private mode, not a file that git would see. */
export async function mayWrite({ root, repo, isPrivate }: Project, file: string): Promise<boolean> {
  return !repo || !isPrivate || canExclude(repo, await realName(root, file));
}

/** The config file that Baton writes settings to. */
export async function settingsFile({ root, repo, isPrivate }: Project): Promise<string> {
  if (!repo || !isPrivate) return CONFIG_FILE;
  const isLocal = existsSync(path.join(root, LOCAL_CONFIG_FILE)) || !(await canExclude(repo, CONFIG_FILE));
  return isLocal ? LOCAL_CONFIG_FILE : CONFIG_FILE;
}

async function locate(root: string): Promise<Pick<Project, 'repo' | 'withoutGit'>> {
  try {
    return {
      repo: await findRepository(root),
      withoutGit: 'This folder is not in a git repository. Run `git init` to get checkpoints and snapshots.',
    };
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    return { repo: undefined, withoutGit: error.output || error.message };
  }
}

export function requireRepository(project: Project): Repository {
  if (!project.repo) throw new BatonError('failed', project.withoutGit);
  return project.repo;
}

/** With a damaged config, a writer could pick the wrong file or command. */
export function requireValidConfig({ problems: [problem] }: Project): void {
  if (problem) throw new BatonError('usage', describeProblem(problem));
}

/** Stops a writer before it acts, where it could not record what it did. */
export async function requireWritableData(project: Project): Promise<void> {
  try {
    await mkdir(project.dataDir, { recursive: true, mode: 0o700 });
    await access(project.dataDir, constants.W_OK);
  } catch (error) {
    if (!isReadOnly(error)) throw error;
    const folder = project.repo?.commonDir ?? project.dataDir;
    throw new BatonError(
      'blocked',
      `${folder} is read-only here, so nothing was done. Run this outside the agent’s sandbox, or start Codex with \`--add-dir ${folder}\`. \`baton note\` and \`baton decide\` still work.`,
    );
  }
}

/** Makes edits to the project's files take turns. */
export async function withFilesLock<T>(project: Project, work: () => Promise<T>): Promise<T> {
  requireValidConfig(project);
  // The temporary folder is the one place that sandboxed agents and the editor can all write.
  const shared = path.join(os.tmpdir(), `baton-${process.getuid?.() ?? 'user'}-${shortHash(project.root)}.lock`);
  // Its path depends on the environment, so those who can write git's directory meet there as well.
  const writable = await requireWritableData(project).then(
    () => true,
    () => false,
  );
  const tidyAndWork = async (wasAbandoned: boolean): Promise<T> => {
    if (wasAbandoned) await removeLeftovers(project.root, project.repo).catch(() => undefined);
    const result = await work();
    if (project.repo && isPrivate(project.repo)) await updateSpareCopies(project.repo, project.root);
    return result;
  };
  // A sandbox may have a temporary folder of its own too, and then shares nothing but the project.
  const usual = path.join(project.dataDir, `${project.worktree}.lock`);
  const spare = path.join(project.root, '.baton.lock');
  const takes = writable && project.repo ? 'usual' : 'spare';
  return withLock(shared, (wasAbandoned) =>
    withEitherLock({ usual, spare, takes }, (too) => tidyAndWork(wasAbandoned || too)),
  );
}
