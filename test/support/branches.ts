// Branches that are merged and rebased: with real git, or in memory, which is quick enough for thousands of cases.
import assert from 'node:assert/strict';
import { openProject } from '../../src/git/project';
import { readHistory } from '../../src/notes/history/read';
import { mergeStateFile, type MergeKind } from '../../src/notes/merge/merge';
import { changedSide, mapVersions } from '../../src/notes/merge/versions';
import type { Current } from '../../src/notes/progress/current';
import { readProgress } from '../../src/notes/progress/read';
import { repoWith } from './project';

export type Files = Record<string, string>;

export interface Branches {
  read(branch: number): Files;
  commit(branch: number, files: Files): void;
  /** Brings the work of `from` to `into`. It throws if there is a conflict. `from` is not used again. */
  join(into: number, from: number, how: 'merge' | 'rebase'): void;
  /** What the notes of a branch show. */
  current(branch: number, file: string): Promise<Current>;
}

export function inMemory(start: Files, kinds: Record<string, MergeKind>): Branches {
  const branches = Array.from({ length: 4 }, () => ({ tip: start, commits: [] as { before: Files; after: Files }[] }));
  const at = (branch: number) => branches[branch] ?? assert.fail('There are only four branches.');
  const merge = (base: Files, ours: Files, theirs: Files) =>
    Object.fromEntries(
      Object.entries(kinds).map(([file, kind]) => {
        const texts = mapVersions({ base, ours, theirs }, (files) => files[file] ?? '');
        // Git calls a driver only for a file that both sides have changed.
        const side = changedSide(texts);
        if (side) return [file, texts[side]];
        const { text, hasConflicts } = mergeStateFile(file, kind, texts);
        assert.ok(!hasConflicts, text);
        return [file, text];
      }),
    );
  const commit = (branch: number, after: Files) => {
    at(branch).commits.push({ before: at(branch).tip, after });
    at(branch).tip = after;
  };
  return {
    read: (branch) => at(branch).tip,
    commit,
    join(into, from, how) {
      if (how === 'rebase') {
        for (const { before, after } of at(from).commits) commit(into, merge(before, at(into).tip, after));
      } else {
        at(into).tip = merge(start, at(into).tip, at(from).tip);
        at(into).commits.push(...at(from).commits);
      }
    },
    current: (branch, file) => Promise.resolve(readProgress(file, at(branch).tip[file] ?? '')),
  };
}

/** Each commit is a minute later than the last, so that history orders the branches' entries as they were written. */
export function inGit(start: Files): Branches {
  const repo = repoWith(start);
  repo.ok('init');
  let time = Math.floor(Date.now() / 1000) - 3600;
  const git = (...args: string[]) => {
    repo.env.GIT_AUTHOR_DATE = repo.env.GIT_COMMITTER_DATE = `@${(time += 60)} +0000`;
    return repo.git(...args);
  };
  git('add', '-A');
  git('commit', '-q', '--amend', '--reset-author', '--no-edit');
  for (const branch of [0, 1, 2, 3]) git('branch', `b${branch}`);
  return {
    read(branch) {
      git('switch', '-q', `b${branch}`);
      return Object.fromEntries(Object.keys(start).map((file) => [file, repo.read(file)]));
    },
    commit(branch, files) {
      git('switch', '-q', `b${branch}`);
      repo.write(files);
      git('commit', '-q', '-a', '--allow-empty', '-m', 'Work');
    },
    join(into, from, how) {
      if (how === 'rebase') git('rebase', '-q', `b${into}`, `b${from}`);
      git('switch', '-q', `b${into}`);
      git('merge', '-q', '--no-edit', `b${from}`);
    },
    async current(branch, file) {
      git('switch', '-q', `b${branch}`);
      return readProgress(file, repo.read(file), await readHistory(await openProject(repo.dir), file, 'whole'));
    },
  };
}
