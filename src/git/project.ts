// A project: one folder, its config, and the repository that contains it, if any.
import { constants, existsSync } from 'node:fs';
import { access, mkdir, readdir, realpath, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { isTemporary } from '../base/atomic-file';
import { readConfig, type Config } from '../base/config';
import { CONFIG_FILE, DEFAULT_CONFIG, LOCAL_CONFIG_FILE } from '../base/config-defaults';
import { BatonError, collectProblem, describeProblem, isReadOnly, type Problem } from '../base/errors';
import { withEitherLock, withLock } from '../base/lock';
import { msg, type Text } from '../base/message';
import { realName } from '../base/paths';
import type { ProjectLocation } from '../base/text-file';
import { canExclude } from './exclude';
import { listPaths } from './exec';
import { dataLocation, readLayout, type DataLocation } from './layout';
import { adoptRecords, migrateSnapshots } from './migrations';
import { finishInterruptedCommit } from './pending-commit';
import { restoreCleanedFiles, updateBackups } from './private-backups';
import { hideFile, isPrivate } from './private-mode';
import { findRepository, scope, shortHash, type Repository } from './repository';

export interface Project extends ProjectLocation, DataLocation {
  config: Config;
  /** The config's problems. If there are any, readers use the defaults and writers stop. */
  problems: Problem[];
  repo: Repository | undefined;
  /** Why there is no repository, with the remedy. */
  withoutGit: Text;
  /** In an untrusted folder, nothing may be run or written. */
  trusted: boolean;
  /** Git sees none of Baton's files, and a handoff makes no commit. */
  isPrivate: boolean;
  /** The ids that the calling session may have. Its task is the one in use. */
  callers?: readonly string[];
  /** The name of the task to use, whichever is current. */
  task?: string;
}

export interface OpenOptions {
  /** Personal settings, which the project's config overrides. */
  defaults?: Partial<Config>;
  /** In an untrusted folder not even git runs, because a repository's config can make git run programs. */
  trusted?: boolean;
}

export async function openProject(folder: string, { defaults, trusted = true }: OpenOptions = {}): Promise<Project> {
  const root = await realpath(folder);
  const { repo, withoutGit } = trusted
    ? await locate(root)
    : { repo: undefined, withoutGit: msg`This folder is not trusted, so git does not run.` };
  if (repo) {
    await Promise.all([
      finishInterruptedCommit(repo),
      adoptRecords(root, dataLocation(root, repo)),
      migrateSnapshots(repo),
    ]);
  }
  if (repo && isPrivate(repo)) {
    await restoreCleanedFiles(repo, root);
    await updateBackups(repo, root);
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
    ...dataLocation(root, layout),
  };
}

/** Whether a handoff ends in a commit. */
export function makesCommits({ isPrivate, config }: Project): boolean {
  return !isPrivate && config.commit;
}

/** In private mode, false for a file that git would see. */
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
      withoutGit: msg`This folder is not in a git repository. Run \`git init\` to get checkpoints and snapshots.`,
    };
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    return { repo: undefined, withoutGit: error.output || error.text };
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

/** Stops a writer before it acts, if it could not record what it did. */
export async function requireWritableData(project: Project): Promise<void> {
  try {
    await mkdir(project.dataDir, { recursive: true, mode: 0o700 });
    await access(project.dataDir, constants.W_OK);
  } catch (error) {
    if (!isReadOnly(error)) throw error;
    const folder = project.repo?.commonDir ?? project.dataDir;
    throw new BatonError(
      'blocked',
      msg`${folder} is read-only here, so nothing was done. Run this outside the agent’s sandbox, or start the agent with \`--add-dir ${folder}\`. \`baton note\` and \`baton decide\` still work.`,
    );
  }
}

export function hasWritableData(project: Project): Promise<boolean> {
  return requireWritableData(project).then(
    () => true,
    () => false,
  );
}

/** Serializes edits to the project's files. */
export async function withFilesLock<T>(project: Project, work: () => Promise<T>): Promise<T> {
  requireValidConfig(project);
  // The temporary folder is the one place that sandboxed agents and the editor can all write.
  const shared = path.join(os.tmpdir(), `baton-${process.getuid?.() ?? 'user'}-${shortHash(project.root)}.lock`);
  // That path depends on the environment, so processes that can write git's directory also lock there.
  const writable = await hasWritableData(project);
  const cleanUpAndWork = async (wasAbandoned: boolean): Promise<T> => {
    if (wasAbandoned) await removeLeftovers(project.root, project.repo).catch(() => undefined);
    const result = await work();
    if (project.repo && isPrivate(project.repo)) await updateBackups(project.repo, project.root);
    return result;
  };
  // A sandbox may also have its own temporary folder, and then shares only the project folder.
  const primary = path.join(project.dataDir, `${project.worktree}.lock`);
  const fallback = path.join(project.root, '.baton.lock');
  const takes = writable && project.repo ? 'primary' : 'fallback';
  return withLock(shared, (wasAbandoned) =>
    withEitherLock({ primary, fallback, takes }, (alsoAbandoned) => cleanUpAndWork(wasAbandoned || alsoAbandoned)),
  );
}

/** Removes the temporary files of killed writers. The caller holds the files lock, so no live writer has any. */
async function removeLeftovers(root: string, repo: Repository | undefined): Promise<void> {
  // Ignored files are listed too, but not the contents of ignored folders.
  const list = async ({ top }: Repository, ...flags: string[]): Promise<string[]> =>
    (await listPaths(['ls-files', '-z', '--others', '--exclude-standard', ...flags], { cwd: top })).map((name) =>
      path.join(top, name),
    );
  const files = repo
    ? [...(await list(repo, ...scope(repo))), ...(await list(repo, '--ignored', '--directory', ...scope(repo)))]
    : (await readdir(root)).map((name) => path.join(root, name));
  for (const file of files.filter(isTemporary)) await rm(file, { force: true });
}
