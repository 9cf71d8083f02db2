import { TestProject } from './project';

/** A linked worktree beside the project, on a new branch of the same name. */
export function addWorktree(repo: TestProject, name: string) {
  const worktree = new TestProject(repo.path(`../${name}`));
  repo.git('worktree', 'add', '-q', '-B', name, worktree.dir);
  worktree.env = { ...repo.env };
  return worktree;
}

/** The project as a command in a Claude Code session's shell sees it. */
export function inShellOf(repo: TestProject, { id }: { id: string }) {
  const shell = new TestProject(repo.dir);
  shell.env = { ...repo.env, CLAUDE_CODE_SESSION_ID: id };
  return shell;
}
